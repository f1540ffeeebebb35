# SPDX-License-Identifier: MIT
# Reads one test's log and prints "PASSED FAILED SKIPPED SECONDS [TROUBLE]". Trouble is whatever
# went wrong outside the test's own checks, and counts as one more failure.

/^1\.\.[0-9]+/ {
	# cmocka writes a plan for each group.
	planned += substr($1, 4)
	if ($1 == "1..0" && / # SKIP/) {
		planned++
		skipped++
	}
}

# cmocka writes a skip as "not ok".
/^(not )?ok [0-9]+ (.* )?# SKIP/ { skipped++; next }
/^ok [0-9]/ { passed++ }
/^not ok [0-9]/ { failed++ }
/^# exit status / { status = $4; seconds = $6 }
# The shell drops a command whose arithmetic lacks a value, and a check would vanish with it.
/^[^#]*: line [0-9]+: .*(syntax error|division by 0|: command not found$)/ { shell_error = 1 }
/^\t*: syntax error/ { shell_error = 1 }
/^Bail out! / { bailed = substr($0, 11) }

END {
	ran = passed + failed + skipped
	if (bailed != "")
		trouble = bailed
	else if (status == "")
		trouble = "did not run to its end"
	else if (status == 124)
		trouble = "timed out"
	else if (status > 128)
		trouble = "ended by signal " status - 128
	else if (shell_error)
		trouble = "the shell could not run a command"
	else if (!planned)
		trouble = "has no plan"
	else if (planned != ran)
		trouble = "planned " planned " checks and ran " ran
	# 4 is how a kselftest says that it skipped.
	else if (status && !failed && !(status == 4 && !passed))
		trouble = "exit status " status
	print passed + 0, failed + (trouble != ""), skipped + 0, seconds + 0, trouble
}
