# SPDX-License-Identifier: MIT
# Usage: awk -v command=NAME -v date=DATE -v version=VERSION -f from-help.awk OVERVIEW [HELP]
#
# OVERVIEW is what "profctl --help" prints, and HELP what "profctl help NAME" does. With both, this
# writes the command's manual page; with the first alone, the list of commands for profctl(1).

function roff(text)
{
	gsub(/\\/, "\\e", text)
	gsub(/-/, "\\-", text)
	gsub(/'/, "\\(aq", text)
	sub(/^\./, "\\\\\\&.", text)
	return text
}

# Splits "  TERM   description" into term and description.
function split_entry(line, gap)
{
	sub(/^ +/, "", line)
	if (!match(line, gap))
		return 0
	term = substr(line, 1, RSTART - 1)
	description = substr(line, RSTART + RLENGTH)
	return 1
}

function open_section(title)
{
	if (title != section)
		print ".SH " title
	section = title
}

function end_example()
{
	if (in_example)
		print ".EE"
	in_example = 0
}

FNR == NR {
	if (/^  [a-z]/ && split_entry($0, " +")) {
		if (!command)
			print ".TP\n" (term == "help" ? ".B profctl help" : \
			      ".BR profctl\\-" roff(term) " (1)") "\n" roff(description) "."
		else if (term == command)
			purpose = tolower(substr(description, 1, 1)) substr(description, 2)
	} else if (!command && sub(/:$/, "")) {
		print ".SS " roff($0)
	}
	next
}

FNR == 1 {
	print ".TH " toupper("profctl\\-" command) " 1 " date " \"profctl " version "\""
	print ".SH NAME\nprofctl\\-" command " \\- " roff(purpose)
	next
}

FNR == 2 {
	sub(/^ *profctl [^ ]+ */, "")
	print ".SH SYNOPSIS\n.B profctl " command "\n" roff($0)
	open_section("DESCRIPTION")
	fresh = 1
	next
}

/^$/ {
	end_example()
	after_gap = 1
	next
}

# The next line tells whether this heads a group of options or a section.
after_gap && /^[A-Z][A-Za-z, ]*:$/ {
	heading = substr($0, 1, length($0) - 1)
	after_gap = 0
	next
}

heading {
	open_section(/^  -/ ? "OPTIONS" : toupper(heading))
	if (/^  -/ && heading != "Options")
		print ".SS " roff(heading)
	heading = ""
}

section !~ /^EXAMPLE/ && /^  [^ ]/ && split_entry($0, "  +") {
	end_example()
	term = roff(term)
	sub(/=/, "=\\fI", term)
	print ".TP\n\\fB" term "\\fR\n" roff(description)
	after_gap = 0
	next
}

/^ / {
	if (!in_example)
		print ".EX"
	in_example = 1
	sub(/^  /, "")
	print roff($0)
	after_gap = 0
	next
}

{
	end_example()
	if (after_gap && section != "DESCRIPTION" && section != "NOTES")
		open_section("NOTES")
	else if (after_gap && !fresh)
		print ".PP"
	print roff($0)
	after_gap = fresh = 0
}

END {
	end_example()
	if (command)
		print ".SH SEE ALSO\n.BR profctl (1)"
}
