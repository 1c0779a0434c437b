#include "support/support.h"

#include "output/result.h"

static const char TREE[] =
    "{\"site\": \"a\", \"runs\": 9, \"curves\": ["
    "{\"name\": \"x\", \"points\": [{\"count\": 1, \"runs\": 2}, {\"count\": 4, \"runs\": null}]},"
    "{\"name\": \"empty\", \"points\": []},"
    "{\"name\": \"y\", \"points\": [{\"count\": 8}]}]}";
static const char POINT_COLUMNS[] = "site name count runs";
static const char POINT_TABLE[] = "site,name,count,runs\na,x,1,2\na,x,4,\na,y,8,9\n";

static json_t *parse(const char *text)
{
    json_t *tree = json_loads(text, 0, NULL);
    REQUIRE(tree);
    return tree;
}

static void expect_csv(struct result_writer writer, const char *columns, const char *tree,
                       const char *expected)
{
    struct buffer buffer = {0};
    writer.buffer = &buffer;
    writer.format = FORMAT_CSV;
    result_columns(&writer, columns);
    result_write(&writer, parse(tree));
    assert_false(buffer.failed);
    assert_string_equal(buffer.text, expected);
    buffer_free(&buffer);
}

static void cells_follow_paths_and_types(void **state)
{
    (void)state;
    expect_csv((struct result_writer){0}, "n=a.b.c yes no none lost=none.key absent text formula",
               "{\"a\": {\"b\": {\"c\": 0.25}}, \"yes\": true, \"no\": false, \"none\": null,"
               " \"text\": \"a \\\"b\\\"\", \"formula\": \"=1\"}",
               "n,yes,no,none,lost,absent,text,formula\n0.25,1,0,,,,\"a \"\"b\"\"\",'=1\n");
}

static void a_path_through_an_array_gives_a_list(void **state)
{
    (void)state;
    expect_csv((struct result_writer){0}, "counts codes=findings.code empty",
               "{\"counts\": [1, 2.5], \"findings\": [{\"code\": \"a\"}, {}, {\"code\": \"b\"}],"
               " \"empty\": []}",
               "counts,codes,empty\n\"1, 2.5\",\"a, b\",\n");
}

static void an_index_picks_one_item_of_an_array(void **state)
{
    (void)state;
    expect_csv((struct result_writer){0}, "low=ends.0 high=ends.1 beyond=ends.2",
               "{\"ends\": [1, 2.5]}", "low,high,beyond\n1,2.5,\n");
}

static void a_row_inherits_missing_keys_but_not_null_ones(void **state)
{
    (void)state;
    expect_csv((struct result_writer){.rows = "curves.points"}, POINT_COLUMNS, TREE, POINT_TABLE);
}

static void cells_are_rounded_only_on_request(void **state)
{
    (void)state;
    const char *tree = "{\"a\": 0.123456789, \"b\": 123456789012}";
    expect_csv((struct result_writer){0}, "a b", tree, "a,b\n0.123456789,123456789012\n");
    expect_csv((struct result_writer){.rounds_cells = true}, "a b", tree,
               "a,b\n0.123457,123456789012\n");
}

static void a_users_key_may_have_dots_and_blanks(void **state)
{
    (void)state;
    struct buffer buffer = {0};
    struct result_writer writer = {.buffer = &buffer, .format = FORMAT_CSV};
    result_column(&writer, "a, b", (struct key_path){.depth = 1, .keys = {"x.y z"}});
    result_write(&writer, parse("{\"x.y z\": 3}"));
    assert_string_equal(buffer.text, "\"a, b\"\n3\n");
    buffer_free(&buffer);
}

/* Streams the first curves of TREE, and empties the writer's buffer after each, as printing does.
 */
static struct buffer stream(enum format format, size_t curve_count)
{
    struct buffer printed = {0};
    struct buffer buffer = {0};
    struct result_writer writer = {.buffer = &buffer, .format = format, .rows = "curves.points"};
    json_t *head = parse(TREE);
    json_t *curves = json_incref(json_object_get(head, "curves"));
    json_object_del(head, "curves");
    result_columns(&writer, POINT_COLUMNS);
    result_begin(&writer, head);
    for (size_t i = 0; i < curve_count; i++) {
        buffer_add_bytes(&printed, buffer.text, buffer.size);
        buffer.size = 0;
        result_add(&writer, json_incref(json_array_get(curves, i)));
    }
    result_end(&writer);
    buffer_add_bytes(&printed, buffer.text, buffer.size);
    assert_false(buffer.failed);
    buffer_free(&buffer);
    json_decref(curves);
    return printed;
}

static void expect_json(struct buffer buffer, const char *expected)
{
    json_t *got = parse(buffer.text);
    json_t *wanted = parse(expected);
    assert_true(json_equal(got, wanted));
    json_decref(got);
    json_decref(wanted);
    buffer_free(&buffer);
}

static void a_streamed_result_equals_a_whole_one(void **state)
{
    (void)state;
    expect_json(stream(FORMAT_JSON, 3), TREE);
    expect_json(stream(FORMAT_JSON, 0), "{\"site\": \"a\", \"runs\": 9, \"curves\": []}");
    struct buffer table = stream(FORMAT_CSV, 3);
    assert_string_equal(table.text, POINT_TABLE);
    buffer_free(&table);
}

/* Jansson gives NULL for a value that it had no memory for. */
static void a_missing_value_fails_the_buffer(void **state)
{
    (void)state;
    enum { TREE_MISSING, HEAD_MISSING, ITEM_MISSING, CASES };
    for (enum format format = FORMAT_JSON; format <= FORMAT_CSV; format++)
        for (int missing = 0; missing < CASES; missing++) {
            struct buffer buffer = {0};
            struct result_writer writer = {.buffer = &buffer, .format = format, .rows = "rows"};
            result_columns(&writer, "a");
            if (missing == TREE_MISSING) {
                result_write(&writer, json_with(json_object(), "rows", NULL));
            } else {
                result_begin(&writer, missing == HEAD_MISSING ? NULL : json_object());
                result_add(&writer, missing == ITEM_MISSING ? NULL : json_object());
                result_end(&writer);
            }
            assert_true(buffer.failed);
            buffer_free(&buffer);
        }
}

static void a_number_is_written_as_printf_writes_it(void **state)
{
    (void)state;
    static const double DIGITS[] = {1, -1, 7, 10, 105, 123456, 999999, 1000001, 123456789012345};
    for (size_t i = 0; i < COUNT_OF(DIGITS); i++)
        for (int decimals = 0; decimals < 20; decimals++) {
            double value = DIGITS[i] / pow(10, decimals);
            struct buffer buffer = {0};
            csv_number(&buffer, value);
            assert_false(buffer.failed);
            assert_string_equal(buffer.text, phrase_of("%.15g", value).text);
            buffer_free(&buffer);
        }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cells_follow_paths_and_types),
        cmocka_unit_test(a_path_through_an_array_gives_a_list),
        cmocka_unit_test(an_index_picks_one_item_of_an_array),
        cmocka_unit_test(a_row_inherits_missing_keys_but_not_null_ones),
        cmocka_unit_test(cells_are_rounded_only_on_request),
        cmocka_unit_test(a_users_key_may_have_dots_and_blanks),
        cmocka_unit_test(a_streamed_result_equals_a_whole_one),
        cmocka_unit_test(a_number_is_written_as_printf_writes_it),
        cmocka_unit_test(a_missing_value_fails_the_buffer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
