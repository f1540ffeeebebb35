// SPDX-License-Identifier: MIT
#include "capture/range.h"

#include "base/value.h"

bool bucket_parse(const char *text, uint32_t *bucket, GError **error)
{
	uint64_t bytes;

	if (!value_parse_bytes(text, &bytes, error))
		return false;
	if (!bytes || bytes & (bytes - 1) || bytes > PROFCTL_MAX_BUCKET)
		return error_usage(error,
				   "'%s' is no bucket width; give a power of two from 1 to 1G",
				   text);
	*bucket = bytes;
	return true;
}

static bool address_parse(char *text, __u64 *address)
{
	guint64 value;

	g_strstrip(text);
	if (!g_ascii_strncasecmp(text, "0x", 2))
		text += 2;
	if (!g_ascii_string_to_unsigned(text, 16, 0, UINT64_MAX, &value, NULL))
		return false;
	*address = value;
	return true;
}

static bool range_parse(const char *text, struct profctl_range *range, GError **error)
{
	g_auto(GStrv) parts = g_strsplit(text, ":", 2);
	g_auto(GStrv) ends = g_strsplit(parts[0] ?: "", "-", 2);

	if (g_strv_length(ends) != 2 || !address_parse(ends[0], &range->low) ||
	    !address_parse(ends[1], &range->high))
		return error_usage(error, "'%s' is no range; give one like 400000-480000:16", text);
	if (range->low >= range->high)
		return error_usage(error, "'%s' is empty; give the lower address first", text);
	if (is_kernel_address(range->low) != is_kernel_address(range->high - 1))
		return error_usage(error, "'%s' spans user and kernel space; give two ranges",
				   text);
	return !parts[1] || bucket_parse(parts[1], &range->bucket, error);
}

bool range_add(struct profctl_options *options, const char *text, GError **error)
{
	struct profctl_range range = {};

	if (!range_parse(text, &range, error))
		return false;
	for (uint32_t i = 0; i < options->init.nr_ranges; i++) {
		if (range.low < options->ranges[i].high && options->ranges[i].low < range.high)
			return error_usage(error, "'%s' overlaps an earlier range; join the two",
					   text);
	}
	if (profctl_options_add_range(options, range.low, range.high, range.bucket))
		return error_usage(error, "there are more than %d ranges; join some",
				   PROFCTL_MAX_RANGES);
	return true;
}
