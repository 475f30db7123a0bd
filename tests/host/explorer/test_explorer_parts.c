/* The explorer's cache, its order of service, and its calls in the library. The page and the
 * server's replies are tested in tests/explorer. */
#include <netinet/in.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "explorer/latest_first.h"
#include "explorer/tile_cache.h"
#include "support/work.h"

static pd_cell_block block_at(int64_t column)
{
    return (pd_cell_block){.first = {column, 0}, .count = {128, 128}};
}

static void the_cache_drops_the_least_recently_used_tile(void **state)
{
    (void)state;
    enum { ROOM = 1 << 20, KEPT = ROOM / (128 * 128 * 10), ADDED = 100 };
    pd_tile_cache cache;
    pd_tile_cache_init(&cache, ROOM);
    const pd_cell_block favourite = block_at(0);
    for (int64_t i = 0; i < ADDED; i++) {
        const pd_cell_block block = block_at(i);
        assert_non_null(pd_tile_cache_add(&cache, 1, &block, 1));
        assert_non_null(pd_tile_cache_find(&cache, 1, &favourite));
    }
    for (int64_t i = 1; i < ADDED; i++) {
        const pd_cell_block block = block_at(i);
        assert_int_equal(pd_tile_cache_find(&cache, 1, &block) != NULL, i > ADDED - KEPT);
    }
    assert_null(pd_tile_cache_find(&cache, 2, &favourite));
    pd_tile_cache_free(&cache);
}

typedef struct {
    atomic_bool has_asked, is_wanted;
    int turn;
    pthread_t thread;
} waiter;

static pd_latest_first_lock lock = PD_LATEST_FIRST_LOCK;
static int turns;

static bool is_wanted(void *context)
{
    waiter *self = context;
    self->has_asked = true;
    return self->is_wanted;
}

static void *wait_for_turn(void *context)
{
    waiter *self = context;
    if (pd_latest_first_acquire(&lock, is_wanted, self)) {
        self->turn = ++turns;
        pd_latest_first_release(&lock);
    }
    return NULL;
}

static void the_latest_request_is_served_first(void **state)
{
    (void)state;
    waiter holder = {.is_wanted = true}, waiters[4] = {0};
    assert_true(pd_latest_first_acquire(&lock, is_wanted, &holder));
    for (waiter *at = waiters; at < waiters + 4; at++) {
        at->is_wanted = true;
        assert_int_equal(pthread_create(&at->thread, NULL, wait_for_turn, at), 0);
        while (!at->has_asked)
            usleep(100);
    }
    waiters[1].is_wanted = false;
    pd_latest_first_release(&lock);
    for (size_t i = 0; i < 4; i++) {
        pthread_join(waiters[i].thread, NULL);
        assert_int_equal(waiters[i].turn, ((int[]){3, 0, 2, 1})[i]);
    }
}

/* Returns the connection. */
static int send_request(const pd_explorer *explorer, const char *name)
{
    char *path = NULL;
    const long port = strtol(strrchr(pd_explorer_address(explorer), ':') + 1, &path, 10);
    const struct sockaddr_in address = {.sin_family = AF_INET,
                                        .sin_port = htons((uint16_t)port),
                                        .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    const int connection = socket(AF_INET, SOCK_STREAM, 0);
    assert_int_equal(connect(connection, (const struct sockaddr *)&address, sizeof address), 0);
    dprintf(connection, "GET %s%s HTTP/1.0\r\nHost: localhost\r\n\r\n", path, name);
    return connection;
}

/* The tile's regular orbits would take years. */
static void stopping_the_explorer_ends_its_work(void **state)
{
    (void)state;
    pd_study *study = NULL;
    pd_explorer *explorer = NULL;
    const pd_run_options options = pd_run_defaults();
    assert_ok(pd_study_open(PD_SOURCE_DIR "/configs/flip-map.yaml", (const char *[]){"time=4"}, 1,
                            NULL, &study, &error));
    const pd_status status = pd_explorer_start(study, &options, 0, &explorer, &error);
    if (status != PD_OK && strstr(error.message, "built without the explorer")) {
        pd_study_free(study);
        skip();
    }
    assert_ok(status);
    const int endless =
        send_request(explorer, "tiles?layers=0&cells=20,31000000,25000000,8,8&sliders=0,1e12");
    const int quick = send_request(explorer, "motion?cells=0,30,0,1,1");
    char reply[16] = "";
    assert_int_equal(recv(quick, reply, sizeof reply - 1, MSG_WAITALL), sizeof reply - 1);
    assert_contains(reply, "200 OK");
    assert_int_equal(recv(endless, reply, 1, MSG_DONTWAIT), -1);
    pd_explorer_stop(explorer);
    close(endless);
    close(quick);
    pd_study_free(study);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_cache_drops_the_least_recently_used_tile),
        cmocka_unit_test(the_latest_request_is_served_first),
        cmocka_unit_test(stopping_the_explorer_ends_its_work),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
