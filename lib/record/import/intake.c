// SPDX-License-Identifier: MIT
#include "import/intake.h"

#include <math.h>
#include <string.h>

#include "base/demangle.h"
#include "profile/call_costs.h"
#include "profile/merge.h"
#include "profile/wire.h"

#define LEAST_SLICE_NS 1000000
#define MOST_SLICES 1000
/* Two such values can be added, and a time and a slice. */
#define LARGEST_VALUE 0x1p61

struct intake *intake_new(struct profile *profile)
{
	struct intake *intake = g_new0(struct intake, 1);

	intake->profile = profile;
	intake->path = g_ptr_array_new();
	intake->reversed = g_ptr_array_new();
	return intake;
}

struct intake *intake_new_timed(void)
{
	struct profile *profile = profile_new_ticks(INTAKE_EVENT_TIME, 0);

	profile->value_types[1].unit = profile_string(profile, "nanoseconds");
	return intake_new(profile);
}

struct intake *intake_new_counted(void)
{
	struct profile *profile = profile_new_ticks(INTAKE_EVENT_COUNTS, 1);

	profile_add_note(
		profile, NOTE_HINT, NULL,
		"the file does not say what it counts; the intervals hold if that is samples");
	return intake_new(profile);
}

void intake_free(struct intake *intake)
{
	profile_free(intake->profile);
	g_ptr_array_unref(intake->path);
	g_ptr_array_unref(intake->reversed);
	g_free(intake);
}

struct mapping *intake_module(struct intake *intake, const char *path)
{
	struct mapping like = { .kind = MAPPING_FILE, .path = path, .unidentified = true };

	if (!strcmp(path, "[kernel]"))
		like = (struct mapping){ .kind = MAPPING_KERNEL };
	return profile_mapping(intake->profile, &like);
}

struct mapping *intake_language(struct intake *intake, const char *language)
{
	return profile_mapping(intake->profile,
			       &(struct mapping){ .kind = MAPPING_SCRIPT, .path = language });
}

struct location *intake_locate(struct intake *intake, struct mapping *mapping,
			       const struct function *like, uint32_t line)
{
	g_autofree char *demangled = demangle(like->name);
	struct function function = *like;
	struct line at = { .number = line };

	if (demangled) {
		function.linkage_name = like->name;
		function.name = demangled;
	}
	at.function = profile_function(intake->profile, &function);
	if (*like->name && !like->unnamed && at.function->name != mapping->stand_in)
		mapping->names = MAX(mapping->names, line ? NAMES_LINES : NAMES_SYMBOLS);
	return profile_named_location(intake->profile, mapping, LOCATION_TOTAL, 0, &at, 1);
}

static bool check_counts(const struct intake *intake, GError **error)
{
	const struct profile *profile = intake->profile;
	const struct {
		uint64_t count;
		size_t most;
		const char *things;
	} limits[] = {
		{ profile->samples->len, WIRE_MAX_SAMPLES, "samples" },
		{ profile->call_costs->len, WIRE_MAX_CALL_COSTS, "calls" },
		{ profile->mappings->len, WIRE_MAX_MAPPINGS, "mappings" },
		{ profile->locations->len, WIRE_MAX_LOCATIONS, "locations" },
		{ profile->functions->len, WIRE_MAX_FUNCTIONS, "functions" },
		{ intake->path->len, WIRE_MAX_DEPTH, "frames in a stack" },
		{ MAX(intake->frames_walked, intake->frames_kept), WIRE_MAX_FRAMES,
		  "frames in all" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(limits); i++) {
		if (limits[i].count > limits[i].most)
			return wire_too_large(error, limits[i].most, limits[i].things);
	}
	return true;
}

/* Our own exports spell out how a stack ended. STACK_NONE if @location is no such mark. */
static enum stack_end marked_end(const struct location *location)
{
	static const char *const marks[] = {
		[STACK_CUT] = "[stack cut]",
		[STACK_BROKEN] = "[stack broken]",
		[STACK_LOST] = "[stack lost]",
	};

	for (enum stack_end end = STACK_CUT; end <= STACK_LOST; end++) {
		if (!strcmp(location->lines[0].function->name, marks[end]))
			return end;
	}
	return STACK_NONE;
}

const struct stack *intake_stack(struct intake *intake, enum stack_end end, GError **error)
{
	const GPtrArray *path = intake->path;
	enum stack_end marked = path->len > 1 ? marked_end(path->pdata[0]) : STACK_NONE;
	GPtrArray *reversed = intake->reversed;

	intake->frames_walked += path->len;
	if (!check_counts(intake, error))
		return NULL;
	g_ptr_array_set_size(reversed, 0);
	for (unsigned int i = path->len; i > (marked ? 1 : 0); i--)
		g_ptr_array_add(reversed, path->pdata[i - 1]);
	if (!reversed->len)
		g_ptr_array_add(reversed, intake_locate(intake, intake_module(intake, ""),
							&(struct function){ .name = "" }, 0));
	return profile_stack(intake->profile, (struct location **)reversed->pdata, reversed->len,
			     marked ?: end);
}

static bool check_values(struct intake *intake, const int64_t *values, GError **error)
{
	return magnitudes_add(intake->magnitudes, values, intake->profile->nr_values) ||
	       wire_damaged(error, "its values are too large to add up");
}

bool intake_add(struct intake *intake, const struct stack *stack, const struct label_set *labels,
		const int64_t *values, GError **error)
{
	unsigned int before = intake->profile->samples->len;

	if (!check_values(intake, values, error))
		return false;
	profile_add(intake->profile, stack, labels, values);
	if (intake->profile->samples->len > before)
		intake->frames_kept += stack->depth;
	return check_counts(intake, error);
}

bool intake_add_call_cost(struct intake *intake, const struct stack *stack,
			  const struct label_set *labels, const int64_t *values, GError **error)
{
	if (!check_values(intake, values, error))
		return false;
	call_costs_add(intake->profile, stack, labels, values);
	intake->frames_kept += stack->depth;
	return check_counts(intake, error);
}

void intake_set_duration(struct intake *intake, uint64_t duration_ns)
{
	struct profile *profile = intake->profile;

	profile->duration_ns = duration_ns;
	profile->slice_ns = LEAST_SLICE_NS;
	while (duration_ns / profile->slice_ns > MOST_SLICES)
		profile->slice_ns *= 10;
}

int64_t intake_take_slice(const struct intake *intake, int64_t *from, int64_t to,
			  struct label *time)
{
	int64_t width = (int64_t)intake->profile->slice_ns, start = *from;

	*time = (struct label){ LABEL_TIME, .number = start - start % width };
	*from = MIN(to, time->number + width);
	return *from - start;
}

bool intake_scale(double number, double scale, int64_t *value)
{
	if (!(number >= 0 && number * scale < LARGEST_VALUE))
		return false;
	*value = llround(number * scale);
	return true;
}

struct profile *intake_finish(struct intake *intake, GError **error)
{
	if (!check_counts(intake, error))
		return NULL;
	if (!intake->profile->samples->len)
		profile_add_note(intake->profile, NOTE_WARNING, NOTE_TOPIC_EMPTY,
				 "the file has no samples of running code");
	return g_steal_pointer(&intake->profile);
}
