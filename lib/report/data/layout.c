// SPDX-License-Identifier: MIT
/* The view layout: a struct's members in their order, with holes, cache lines and ticks. */
#include <inttypes.h>
#include <string.h>

#include "data/type_search.h"
#include "views/tally.h"
#include "views/views.h"

#define CACHE_LINE 64
#define LINE_BITS (8 * CACHE_LINE)

struct layout {
	const struct selection *selection;
	struct data_type *record;
	const struct data_member *members;
	unsigned int count;
	struct amount *amounts; /* by member */
	struct ranking *spans; /* ticks that more than one member may have had */
	struct table *table;
	uint64_t holes, hole_bits, padding_bits;
};

struct layout_row {
	const char *kind;
	uint64_t first_bit, bits;
	const struct amount *amount; /* NULL where there can be none */
	const struct data_member *member;
	const char *text; /* in place of a member's name */
	bool has_no_place;
};

/* @like is of a class that has the layout's record at @offset. Returns an index, or the count. */
static unsigned int find_member(const struct layout *layout, const struct data_member *like,
				uint64_t offset)
{
	for (unsigned int i = 0; i < layout->count; i++) {
		const struct data_member *member = &layout->members[i];
		Dwarf_Die a = member->die, b = like->die;

		if (member->first_bit + 8 * offset == like->first_bit &&
		    !strcmp(dwarf_diename(&a), dwarf_diename(&b)))
			return i;
	}
	return layout->count;
}

static void add_hit(struct layout *layout, const struct record_hit *hit)
{
	g_autofree char *span = NULL;
	unsigned int first, last;
	uint64_t offset;

	if (!data_type_find_base(hit->level.record, layout->record, &offset))
		return;
	first = find_member(layout, hit->level.first, offset);
	last = find_member(layout, hit->level.last, offset);
	if (first == layout->count || last == layout->count)
		return;
	if (first == last) {
		amount_add(&layout->amounts[first], hit->amount);
		return;
	}
	span = g_strconcat(layout->members[first].name, last == first + 1 ? "|" : "|...|",
			   layout->members[last].name, NULL);
	ranking_add(layout->spans, &(struct ranked_pair){ "", span, .amount = hit->amount });
}

static void add_columns(struct table *table, const struct selection *selection)
{
	table->in_csv = true;
	table->fixed = true;
	table_add_amount(table, selection, "self", "Self", AMOUNT_UNSEEN);
	/* People see no zeros, so that the ticks stand out. */
	table_add_column(table, NULL, "Self", selection->measure.type);
	table_add_column(table, NULL, "Self%", COLUMN_PERCENT);
	table_add_bar(table, selection);
	table_add_column(table, "offset", "Offset", COLUMN_ID);
	table_add_column(table, "size", "Size", COLUMN_ID);
	table_add_column(table, "bit_offset", NULL, COLUMN_ID);
	table_add_column(table, "bit_size", NULL, COLUMN_ID);
	table_add_column(table, "cache_line", NULL, COLUMN_ID);
	table_add_column(table, "kind", NULL, COLUMN_TEXT);
	table_add_column(table, "type", NULL, COLUMN_TEXT);
	table_add_column(table, "base", NULL, COLUMN_TEXT);
	table_add_column(table, "field", NULL, COLUMN_TEXT);
	table_add_column(table, NULL, "Field", COLUMN_TEXT);
	table_add_column(table, "field_type", "Type", COLUMN_TEXT);
}

static void put_number_if(struct table *table, bool present, uint64_t number)
{
	table_put(table, present ? cell_number((int64_t)number) : (struct cell){});
}

static const char *label_of(struct document *document, const struct layout_row *row)
{
	if (!row->member || !row->member->is_bit_field)
		return row->text;
	return document_printf(document, "%s:%" PRIu64 " (from bit %" PRIu64 ")", row->text,
			       row->bits, row->first_bit % 8);
}

static void add_row(const struct layout *layout, const struct layout_row *row)
{
	const struct data_member *member = row->member;
	struct amount amount = row->amount ? *row->amount : (struct amount){};
	bool in_bits = (member && member->is_bit_field) || row->first_bit % 8 || row->bits % 8;
	struct cell share = selection_share(layout->selection, amount);
	struct table *table = layout->table;
	Dwarf_Die die = member ? member->die : (Dwarf_Die){};
	g_autofree char *type = member ? data_type_spell(layout->record->catalog, &die) : NULL;

	table_add_row(table)->strong = amount.value;
	table_put_amount(table, layout->selection, amount);
	put_number_if(table, amount.value, amount.value);
	table_put(table, amount.value ? cell_real(share.real) : (struct cell){});
	table_put_bar(table, amount);
	put_number_if(table, !row->has_no_place, row->first_bit / 8);
	put_number_if(table, !in_bits && (member || row->bits), row->bits / 8);
	put_number_if(table, in_bits, row->first_bit % 8);
	put_number_if(table, in_bits, row->bits);
	put_number_if(table, !row->has_no_place, row->first_bit / LINE_BITS);
	table_put_text(table, row->kind);
	table_put_text(table, layout->record->name);
	table_put_text(table, member && member->base ? member->base->name : NULL);
	table_put_text(table, row->amount ? row->text : NULL);
	table_put_text(table, label_of(table->document, row));
	table_put_text(table, type);
}

/* Bits that only fill up a byte get a row of their own. */
static void add_gap(struct layout *layout, uint64_t low, uint64_t high, bool is_last)
{
	struct document *document = layout->table->document;
	struct layout_row row = { is_last ? "padding" : "hole", low, .bits = high - low };

	if (low >= high)
		return;
	if (low % 8 && row.bits > 8 - low % 8)
		row.bits = 8 - low % 8;
	if (row.bits % 8) {
		row.text = document_printf(document, "[%s of %" PRIu64 " bits]", row.kind,
					   row.bits);
	} else {
		row.text = document_printf(document, "[%s]", row.kind);
		layout->holes += !is_last;
		*(is_last ? &layout->padding_bits : &layout->hole_bits) += row.bits;
	}
	add_row(layout, &row);
	add_gap(layout, low + row.bits, high, is_last);
}

static void add_boundary(const struct layout *layout, uint64_t first_bit)
{
	uint64_t line = first_bit / LINE_BITS;

	add_row(layout,
		&(struct layout_row){ "cache line", line * LINE_BITS,
				      .text = document_printf(layout->table->document,
							      "[cache line %" PRIu64 "]", line) });
}

static void add_rows(struct layout *layout)
{
	const GPtrArray *spans = ranking_sorted(layout->spans);
	uint64_t end = 0, line = 0;

	for (unsigned int i = 0; i < layout->count; i++) {
		const struct data_member *member = &layout->members[i];

		add_gap(layout, end, member->first_bit, false);
		if (member->first_bit / LINE_BITS > line)
			add_boundary(layout, member->first_bit);
		add_row(layout,
			&(struct layout_row){ "field", member->first_bit, member->bits,
					      &layout->amounts[i], member, .text = member->name });
		line = member->first_bit / LINE_BITS;
		end = MAX(end, member->first_bit + member->bits);
	}
	add_gap(layout, end, 8 * layout->record->size, true);
	for (unsigned int i = 0; i < spans->len; i++) {
		const struct ranked_pair *span = spans->pdata[i];

		add_row(layout, &(struct layout_row){ "several", .amount = &span->amount,
						      .text = span->name, .has_no_place = true });
	}
	table_scale_bars(layout->table);
}

static void add_fact(struct document *document, const char *key, uint64_t number)
{
	document_add_fact(document, key, COLUMN_COUNT, cell_number((int64_t)number));
}

static void describe(const struct layout *layout, struct document *document)
{
	uint64_t size = layout->record->size, lines = (size + CACHE_LINE - 1) / CACHE_LINE;

	layout->table->title =
		document_printf(document,
				"%s: %" PRIu64 " bytes in %" PRIu64 " cache line%s, with %" PRIu64
				" in holes and %" PRIu64 " of padding",
				layout->record->name, size, lines, lines == 1 ? "" : "s",
				layout->hole_bits / 8, layout->padding_bits / 8);
	add_fact(document, "size", size);
	add_fact(document, "cache_lines", lines);
	add_fact(document, "holes", layout->holes);
	add_fact(document, "hole_bytes", layout->hole_bits / 8);
	add_fact(document, "padding_bytes", layout->padding_bits / 8);
}

bool layout_build(struct selection *selection, struct document *document, GError **error)
{
	g_auto(Inquiry) inquiry = {};
	g_autoptr(Attribution) attribution = NULL;
	g_autoptr(Ranking) spans = ranking_new();
	g_autofree struct amount *amounts = NULL;
	struct layout layout = { selection, .spans = spans };
	const GArray *members;

	if (!inquiry_init(&inquiry, selection, document, error))
		return false;
	attribution = attribution_new(&inquiry, error);
	if (attribution)
		layout.record = type_search(attribution, selection->options->argument, error);
	if (!layout.record)
		return false;
	members = data_type_members(layout.record);
	layout.members = (const struct data_member *)members->data;
	layout.count = members->len;
	layout.amounts = amounts = g_new0(struct amount, layout.count);
	for (unsigned int i = 0; i < attribution->hits->len; i++)
		add_hit(&layout, &g_array_index(attribution->hits, struct record_hit, i));

	inquiry_describe(&inquiry);
	layout.table = document_add_table(document, "layout", NULL);
	add_columns(layout.table, selection);
	add_rows(&layout);
	describe(&layout, document);
	return true;
}
