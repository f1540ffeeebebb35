// SPDX-License-Identifier: MIT
#include "doctor/doctor.h"

#include "base/outfile.h"
#include "cli.h"
#include "output.h"

static const struct cli_syntax syntax = {
	.operands = "[PROGRAM...]",
	.summary = "Check the kernel module, its version and signature, permissions, headers, the\n"
		   "PMU and debug symbols, and give the command that mends each. The symbols of\n"
		   "each PROGRAM or library are checked too.",
	.epilogue = "The exit status is 1 if you cannot profile with the kernel module.\n",
	.options = { output_plain_options },
};

int cmd_doctor(int argc, char **argv)
{
	g_autoptr(GArray) findings = NULL;
	g_autoptr(GError) error = NULL;
	g_autoptr(Outfile) out = NULL;
	const struct format *format;
	struct output output;
	const char *path;

	if (!cli_parse(&syntax, &argc, &argv, &error))
		return cli_fail(error);
	format = output_plain_get(&path, &error);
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
