// SPDX-License-Identifier: MIT
#include "doctor/doctor.h"

#include "base/outfile.h"
#include "cli.h"

static char *path, *format_name;

static const GOptionEntry options[] = {
	{ "output", 'o', 0, G_OPTION_ARG_FILENAME, &path,
	  "Write to FILE, in the format of its ending", "FILE" },
	{ "format", 0, 0, G_OPTION_ARG_FILENAME, &format_name, "text, csv or json", "FORMAT" },
	G_OPTION_ENTRY_NULL,
};

static const struct cli_syntax syntax = {
	.operands = "[PROGRAM...]",
	.summary = "Check the kernel module, its version and signature, permissions, headers, the\n"
		   "PMU and debug symbols, and give the command that mends each. The symbols of\n"
		   "each PROGRAM or library are checked too.",
	.epilogue = "The exit status is 1 if you cannot profile with the kernel module.\n",
	.options = { options },
};

int cmd_doctor(int argc, char **argv)
{
	g_autoptr(GArray) findings = NULL;
	g_autoptr(GError) error = NULL;
	g_autoptr(Outfile) out = NULL;
	const struct format *format;
	struct output output;

	if (!cli_parse(&syntax, &argc, &argv, &error))
		return cli_fail(error);
	format = format_find(format_name, path, &error);
	if (format && !format->write_document)
		return cli_usage("the format %s is for profiles; give text, csv or json",
				 format->name);
	out = format ? outfile_open(path, &error) : NULL;
	if (!out)
		return cli_fail(error);

	findings = doctor_examine(argv);
	output = output_for_stream(outfile_stream(out), 0);
	doctor_write(findings, format, &output);
	if (!outfile_commit(out, &error))
		return cli_fail(error);
	return doctor_count_problems(findings) ? EXIT_FAILURE : EXIT_SUCCESS;
}
