/* The working files of an unfinished run, and the newest piece of each tile among them.
 *
 * Each process appends its finished tiles to NAME.tiles, and each of its devices replaces a
 * NAME.TAG.state with the tiles that it has open. No process writes in another's file. */
#ifndef PD_STORE_WORK_H
#define PD_STORE_WORK_H

#include "store/journal.h"
#include "store/tiling.h"

#define PD_WORK_NAME "pendula-work"
#define PD_TILES_ENDING ".tiles"
#define PD_STATE_ENDING ".state"

typedef struct {
    char text[64];
} pd_file_name;

/* A foreign file has another stamp, and is read no further. */
typedef enum { PD_SOUND_FILE, PD_DAMAGED_FILE, PD_FOREIGN_FILE } pd_file_health;

typedef struct {
    pd_file_name name;
    pd_file_health health;
    bool is_needed; /* it has the newest piece of a tile */
    uint64_t sound_bytes, bytes;
} pd_work_file;

/* A piece and its file: all that another process needs to take up a tile. */
typedef struct {
    pd_piece piece;
    pd_file_name file;
} pd_grant;

typedef struct {
    const pd_study *study;
    pd_tiling tiling;
    pd_stamp stamp;
    bool takes_device; /* into its stamp, from the first file that it surveys */
    pd_shard shard;
    pd_file_name name; /* of this process's files, without an ending */
    pd_path path;

    /* What the survey found, and what was filed since. */
    struct pd_whereabouts *tiles;
    pd_work_file *files;
    size_t file_count;
    pd_text foreign;      /* a line for each file that has another stamp */
    unsigned shard_count; /* of the newest shard's file, or 0 */

    pd_journal journal;
    long journal_number; /* among the files */
    pd_reader reader;    /* the file that was read last */
} pd_work;

/* Touches no file. The work is to be freed even after a failure. Without a `device`, it takes the
 * one that the survey finds first. */
pd_status pd_work_init(pd_work *work, const pd_study *study, const char *folder, pd_shard shard,
                       const pd_device *device, pd_error *error);
void pd_work_free(pd_work *work);
/* Makes it the work of one of several processes that share a whole run. */
void pd_work_name_rank(pd_work *work, unsigned rank);

/* ---- The folder ---- */

/* Reads only stamps. If one differs from ours, `whose` says how; otherwise it is left empty. */
pd_status pd_work_assess(const pd_work *work, pd_error *whose, double *bytes, pd_error *error);
/* Removes the files that have another stamp. */
pd_status pd_work_drop_foreign(const pd_work *work, pd_error *error);
/* Creates the folder, with the study in it. */
pd_status pd_work_begin(const pd_work *work, pd_error *error);
/* Removes all of it; or, unless `finished`, only a folder that holds no piece. */
void pd_work_clear(const pd_work *work, bool finished);

/* ---- Pieces ---- */

/* Verifies every piece, but for those of other shards of the same run. */
pd_status pd_work_survey(pd_work *work, pd_error *error);
/* Refuses, and names them, if it met files that have another stamp. */
pd_status pd_work_refuse_foreign(const pd_work *work, pd_error *error);
/* Takes from our own files what can serve nobody: torn ends, and states that are out of date. */
pd_status pd_work_tidy(pd_work *work, pd_error *error);

pd_grant pd_work_grant(const pd_work *work, uint64_t tile);
bool pd_work_is_finished(const pd_work *work, uint64_t tile);
/* Leaves the piece in work->reader.contents, and tells whether it is still there and sound. */
pd_status pd_work_read(pd_work *work, const pd_grant *grant, bool *found, pd_error *error);

/* Opens this process's file of tiles, to which pd_work_put adds. */
pd_status pd_work_open(pd_work *work, pd_error *error);
pd_status pd_work_put(pd_work *work, uint64_t tile, double done, const double *rows,
                      pd_error *error);

/* Of the pieces of a shard, or of all if `shard` is {0}. */
typedef struct {
    uint64_t tiles, finished;
    double members, done; /* counted once in each pass */
} pd_tally;

pd_tally pd_work_tally(const pd_work *work, pd_shard shard);

#endif
