// SPDX-License-Identifier: MIT
/* Kinds of file that we know and do not read, and what to do about each. */
#include <string.h>

#include "import/importers.h"
#include "import/text.h"

#define MAGIC(bytes) .magic = (bytes), .magic_size = sizeof(bytes) - 1
#define PATTERNS_SEE_BYTES (64U << 10)
#define TO_FOLDED " makes folded stacks of it"
#define PIPE(tool) "unpack it first, as in: " tool " FILE | profctl report -"

static const struct unread_kind {
	const char *name;
	const char *remedy;
	/* It starts with these bytes, or else it is text in whose start this matches. */
	const char *magic;
	size_t magic_size;
	const char *pattern;
} kinds[] = {
	{ "a program", "to profile it, use profctl record", MAGIC("\177ELF") },
	{ "in the legacy format of gperftools, not protobuf", "go tool pprof -proto converts it",
	  MAGIC("\0\0\0\0\0\0\0\0\3\0\0\0\0\0\0\0") },
	{ "a recording of Java Flight Recorder (JFR)",
	  "async-profiler's jfrconv -o collapsed" TO_FOLDED, MAGIC("FLR\0") },
	{ "a Java heap dump (hprof)", "open it in VisualVM or Eclipse MAT",
	  MAGIC("JAVA PROFILE 1.") },
	{ "gprof's gmon.out",
	  "read it with gprof PROGRAM FILE, or run the program under profctl record",
	  MAGIC("gmon\1\0\0\0") },
	{ "a trace of ftrace (trace.dat)", "read it with trace-cmd report",
	  MAGIC("\027\010Dtracing") },
	{ "a .NET trace (nettrace)", "convert it with dotnet-trace convert --format speedscope",
	  MAGIC("Nettrace") },
	{ "a profile of Perl's NYTProf", "nytprofcg converts it to callgrind's format",
	  MAGIC("NYTProf ") },
	{ "LLVM's counts for profile-guided optimization", "read it with llvm-profdata show",
	  MAGIC("\x81rforpl\xff") },
	{ "LLVM's counts for profile-guided optimization", "read it with llvm-profdata show",
	  MAGIC("\xfflprofi\x81") },
	/* A marshalled dictionary, with or without a reference, whose first key has three parts. */
	{ "Python's pstats, from cProfile", "pyprof2calltree converts it to callgrind's format",
	  MAGIC("\xfb\xa9\3") },
	{ "Python's pstats, from cProfile", "pyprof2calltree converts it to callgrind's format",
	  MAGIC("\xfb)\3") },
	{ "Python's pstats, from cProfile", "pyprof2calltree converts it to callgrind's format",
	  MAGIC("{\xa9\3") },
	{ "Python's pstats, from cProfile", "pyprof2calltree converts it to callgrind's format",
	  MAGIC("{)\3") },
	{ "compressed with zstd", PIPE("zstdcat"), MAGIC("\x28\xb5\x2f\xfd") },
	{ "compressed with xz", PIPE("xzcat"), MAGIC("\3757zXZ\0") },
	{ "compressed with bzip2", PIPE("bzcat"), MAGIC("BZh91AY&SY") },
	{ "compressed with lz4", PIPE("lz4cat"), MAGIC("\x04\x22\x4d\x18") },
	{ "a zip archive", PIPE("unzip -p"), MAGIC("PK\3\4") },
	{ "text in UTF-16", "convert it with iconv -f UTF-16 -t UTF-8", MAGIC("\xff\xfe") },
	{ "text in UTF-16", "convert it with iconv -f UTF-16 -t UTF-8", MAGIC("\xfe\xff") },

	{ "a picture in SVG, such as a flame graph", "give the stacks that it was drawn from",
	  .pattern = "\\A\\s*(<\\?xml[^>]*>\\s*)?<(!DOCTYPE )?svg" },
	{ "a page in HTML, such as a flame graph", "give the stacks that it was drawn from",
	  .pattern = "(?i)\\A\\s*<(!DOCTYPE )?html" },
	{ "a trace in Chrome's format of trace events",
	  "open it at ui.perfetto.dev, or record a .cpuprofile",
	  .pattern = "\\A\\s*(\\{(?s:.*)\"traceEvents\"\\s*:|\\[\\s*\\{(?s:.*)\"ph\"\\s*:)" },
	{ "a profile of the Firefox Profiler or of samply", "open it at profiler.firefox.com",
	  .pattern = "\\A\\s*\\{\\s*\"(meta|libs)\"\\s*:(?s:.*)\"(interval|debugName)\"" },
	{ "a recording of Firefox's developer tools", "open it in speedscope",
	  .pattern = "\\A\\{\"label\":.*\"duration\":.*\"markers\":" },
	{ "a heap snapshot of V8", "open it in Chrome's DevTools",
	  .pattern = "\\A\\s*\\{\\s*\"snapshot\"\\s*:" },
	{ "a heap profile of V8, or a CPU profile in its old format", "open it in speedscope",
	  .pattern = "\\A\\s*\\{[^{]*\"head\"\\s*:\\s*\\{(?s:.*)\"functionName\"" },
	{ "a log of V8, from node --prof", "run node --cpu-prof, and give the .cpuprofile",
	  .pattern = "\\Av8-version," },
	{ "a report of profctl in JSON", "to save a profile, use -o NAME.pprof",
	  .pattern = "\\A\\s*\\{\\s*\"view\"\\s*:" },
	{ "the output of Valgrind's DHAT", "open it in dh_view.html",
	  .pattern = "\\A\\s*\\{\\s*\"dhatFileVersion\"" },
	{ "the output of Valgrind's massif", "read it with ms_print, or use profctl record --heap",
	  .pattern = "\\Adesc: .*\\Rcmd: .*\\Rtime_unit: " },
	{ "a recording of heaptrack", "heaptrack_print --print-flamegraph" TO_FOLDED,
	  .pattern = "\\Av [0-9a-f]+( [0-9a-f]+)?\\R[xXI] " },
	{ "a heap profile of gperftools or jemalloc", "read it with go tool pprof or jeprof",
	  .pattern = "\\A(heap profile: |heap_v2/)" },
	{ "the text of perf script", "give the perf.data that it came from",
	  .pattern = "^[^;\\n]{1,32} \\d+(/\\d+)? +(\\[\\d+\\] +)?\\d+\\.\\d{6,9}: " },
	{ "the text of perf report", "give the perf.data that it came from",
	  .pattern = "^# Samples: .* of events? '(?s:.*)^# +(Overhead|Children) " },
};

static const struct unread_kind *find_kind(const uint8_t *head, size_t size)
{
	g_autofree char *text = text_of_head(head, MIN(size, PATTERNS_SEE_BYTES));

	for (const struct unread_kind *kind = kinds; kind < kinds + G_N_ELEMENTS(kinds); kind++) {
		if (kind->magic ? size >= kind->magic_size &&
					  !memcmp(head, kind->magic, kind->magic_size) :
				  text && text_matches(text, kind->pattern))
			return kind;
	}
	return NULL;
}

static bool recognises_unread(const uint8_t *head, size_t size)
{
	return find_kind(head, size);
}

static struct profile *refuse(struct stream *stream, GError **error)
{
	const struct unread_kind *kind = find_kind(stream->head, stream->head_size);

	error_fail(error, "not a profile that profctl reads: the file is %s; %s", kind->name,
		   kind->remedy);
	return NULL;
}

const struct importer unread_importer = { recognises_unread, refuse };
