#include "explorer/view_study.h"

#include "analysis/drawing/colour.h"
#include "input/fields.h"
#include "study/type.h"

enum { LONGEST_SIDE = 8192 };

/* ---- The grid ---- */

/* Whether a study's formula for its cells' centres gives exactly the lattice's values. */
static bool is_exact(const pd_subject *subject, const pd_cell_block *block, size_t k,
                     pd_varied *range)
{
    const pd_lattice_axis *axis = &subject->axes[k];
    const double first = (double)block->first[k];
    *range =
        (pd_varied){axis->quantity,
                    .spread = PD_CELLS,
                    .logarithmic = axis->is_logarithmic,
                    .from = pd_lattice_value(axis, block->level, first),
                    .to = pd_lattice_value(axis, block->level, first + (double)block->count[k]),
                    .count = block->count[k]};
    for (size_t i = 0; i < range->count; i++)
        if (pd_varied_value(&subject->study->ensemble, range, i) !=
            pd_cell_value(subject->axes, block, k, i))
            return false;
    return true;
}

/* That formula divides by the count, and so is exact for some counts only. On a linear axis, the
 * powers of two are among them. Returns false if no range up to twice as wide is exact. */
static bool find_exact_range(const pd_subject *subject, pd_cell_block block, size_t k,
                             pd_varied *range)
{
    for (const size_t most = 2 * block.count[k]; block.count[k] <= most; block.count[k]++) {
        if (is_exact(subject, &block, k, range))
            return true;
        block.first[k] -= (int64_t)(block.count[k] % 2);
    }
    return false;
}

/* The comment gives the range, for a user who wants another size. */
static void list_values(const pd_subject *subject, const pd_cell_block *block, size_t k,
                        pd_draft *draft, pd_text *comments)
{
    const char *name = pd_axis_name(subject->study, k);
    pd_text values = {0};
    for (size_t i = 0; i < block->count[k]; i++)
        pd_text_print(&values, "%s%s", i ? ", " : "",
                      pd_number(pd_cell_value(subject->axes, block, k, i)).text);
    pd_draft_set(draft, "grid.%s={values: [%s]}", name, pd_text_string(&values));
    comments->failed |= values.failed;
    pd_text_free(&values);
    pd_varied range;
    is_exact(subject, block, k, &range);
    pd_text_print(comments, "# For another size, use %s: {from: %s, to: %s, count: N%s}\n", name,
                  pd_number(range.from).text, pd_number(range.to).text,
                  range.logarithmic ? ", scale: log" : "");
}

/* ---- The colours ---- */

typedef struct {
    double colours[2], range[3];
    size_t has_colours, has_range;
} colour_choice;

static pd_status read_colours(pd_query query, colour_choice *choice, pd_error *error)
{
    *choice = (colour_choice){0};
    PD_TRY(pd_query_numbers(query, (pd_argument){"colours", 2, 0, 1}, choice->colours,
                            &choice->has_colours, error));
    PD_TRY(pd_expect_whole("colours", choice->colours[0], 0, PD_COLORMAP_COUNT - 1, error));
    return pd_query_numbers(query, (pd_argument){"range", 3, 0, 1}, choice->range,
                            &choice->has_range, error);
}

static void set_colours(const colour_choice *choice, pd_draft *draft)
{
    const pd_entry *picture = pd_field(draft->root, "picture");
    if (picture && picture->kind == PD_SCALAR)
        pd_draft_set(draft, "picture=null");
    if (choice->has_colours)
        pd_draft_set(draft, "picture.colormap=%s%s", pd_colormaps[(size_t)choice->colours[0]].name,
                     choice->colours[1] != 0 ? "_r" : "");
    if (!choice->has_range)
        return;
    pd_draft_set(draft, "picture.bands=null");
    pd_draft_set(draft, "picture.range=[%s, %s]", pd_number(choice->range[0]).text,
                 pd_number(choice->range[1]).text);
    pd_draft_set(draft, "picture.scale=%s", choice->range[2] != 0 ? "log" : "linear");
}

/* ---- The studies ---- */

pd_status pd_answer_view_study(const pd_subject *subject, pd_query query, pd_text *reply,
                               pd_error *error)
{
    pd_cell_block block;
    pd_settings settings;
    colour_choice colours;
    PD_TRY(pd_cell_block_of(query, LONGEST_SIDE, &block, error));
    PD_TRY(pd_settings_read(subject, query, &settings, error));
    PD_TRY(read_colours(query, &colours, error));
    pd_text_add(reply,
                "# A view of the explorer, cell for cell. Other counts give it at another size.\n");
    if (subject->study->type->finds_attractors)
        pd_text_add(
            reply,
            "# A run numbers only the attractors that it meets, so their numbers may differ.\n");
    pd_draft draft;
    pd_draft_map(subject, &settings, &draft, error);
    for (size_t k = 0; k < 2; k++) {
        pd_varied range;
        if (find_exact_range(subject, block, k, &range))
            pd_draft_set_range(&draft, &range);
        else
            list_values(subject, &block, k, &draft, reply);
    }
    set_colours(&colours, &draft);
    PD_TRY(pd_draft_finish(&draft, reply));
    return pd_check_study_text(subject->study->path, reply->data, NULL, error);
}

pd_status pd_answer_member_study(const pd_subject *subject, pd_query query, pd_text *reply,
                                 pd_error *error)
{
    pd_cell_block cell;
    pd_settings settings;
    PD_TRY(pd_cell_block_of(query, 1, &cell, error));
    PD_TRY(pd_settings_read(subject, query, &settings, error));
    pd_draft draft;
    pd_draft_members(subject, &settings, &draft, error);
    for (size_t k = 0; k < 2; k++)
        pd_draft_fix(&draft, subject->axes[k].quantity, pd_cell_value(subject->axes, &cell, k, 0));
    PD_TRY(pd_draft_finish_cell(&draft, reply));
    return pd_check_study_text(subject->study->path, reply->data, NULL, error);
}
