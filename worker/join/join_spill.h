/* join_spill.h: a join whose build side does not fit its work area.
 *
 * The build rows go to disk in partitions, by the hash of their keys. Once their sizes are known,
 * neighbouring partitions are grouped into passes that fit, and the probe rows are written by pass.
 * If the first pass is a good part of the whole, its table is built at once, and its probe rows are
 * joined as they come. Then the team takes the passes in turn, each with the ordinary table:
 *
 * - One that is still far too large is split in the same way, by another hash.
 * - One that splitting does not help, as with one key or none, is joined in pieces: as many build
 *   rows as fit meet all the pass's probe rows. Which probe rows have matched is kept on disk from
 *   piece to piece, and those that the join keeps are emitted with the last.
 *
 * Nothing here waits for another worker, apart from the merging of filters, which is the same
 * whether a worker spills or not. The team's first server plans, always between two barriers. */
#pragma once
#include "worker/join/join_table.h"
#include "worker/spill/hash_partitions.h"

typedef struct Pass {
    SpilledRows sides[2]; /* by turn */
    unsigned depth;       /* how often its rows have been partitioned */
    bool may_split;
} Pass;

typedef enum { STEP_JOIN_PIECE, STEP_SPLIT, STEP_END } PassStep;

typedef struct JoinSpill {
    BuildKey *keys;       /* of all the build rows, for the filters */
    size_t assured_bytes; /* for a table, however small the work area */
    Arena arena;

    /* The rows being partitioned. */
    atomic_size_t partition_count; /* 0 unless the join spills */
    unsigned depth;
    uint32_t *pass_numbers; /* by partition */
    LIST(Pass) new_passes;
    bool has_resident_pass; /* the table has the first of them */

    LIST(Pass) pending;
    Pass current;
    PassStep step;
    size_t piece_start;            /* the first build block of the piece */
    SpillBlock *match_flags;       /* by probe block, as the last piece left them */
    atomic_size_t blocks_taken[2]; /* of the current pass, by turn */
} JoinSpill;

typedef struct JoinSpillLocal {
    SpillFile *file;
    HashPartitions *partitions; /* of the side being partitioned */
    BuildKey *keys;             /* the ranges of this server's build rows */
    Arena block;                /* for the one that is being read */
} JoinSpillLocal;

static inline bool join_is_spilling(const JoinSpill *spill)
{
    return atomic_load_explicit(&spill->partition_count, memory_order_relaxed) > 0;
}

/* Whether the current pass has build rows that no piece has had. */
static inline bool join_pass_has_blocks_left(const JoinSpill *spill)
{
    return spill->blocks_taken[BUILD] < spill->current.sides[BUILD].blocks.count;
}

/* Any server may decide so, until the build input has ended. */
void join_spill_begin(Operator *op);
/* Moves the server's build rows to disk, unless it has. It empties the operator's scratch arena. */
MUST_CHECK Status join_spill_held_rows(Operator *op, Server *server, Error *err);
/* After that, takes a batch of either side's columns. */
MUST_CHECK Status join_spill_consume(Operator *op, Server *server, size_t turn, const Batch *rows,
                                     Flow *flow, Error *err);
/* Every server calls these, in place of building the table and after the probe input. */
MUST_CHECK Status join_spill_end_build(Operator *op, Server *server, Error *err);
MUST_CHECK Status join_spill_end_probe(Operator *op, Server *server, Error *err);
/* Frees all but `keys`, once no server needs it. It may be called again. */
void join_spill_release(Operator *op);

/* In join_passes.c: the first server's planning. */

/* Groups the servers' build partitions into new passes, and gives those their probe rows. */
void join_passes_plan(Operator *op);
void join_passes_add_probe_rows(Operator *op);
/* Empties the table, and sets `step` and `current`. */
void join_passes_choose_step(Operator *op);
/* Whether the table has as many of the current pass's rows as it can take. */
bool join_piece_is_full(const Operator *op);
