#include "storage/log/commit_log.h"

#include "common/hash.h"
#include "common/memory.h"
#include "storage/format.h"
#include "storage/log/log_frame.h"

enum {
    LEAST_CHECKPOINT_BYTES = 1 << 20,
    SPARE_BYTES = 256 * 1024,
    /* The page cache keeps a large write as one unit, which every later sync would go through. */
    SPARE_WRITE_BYTES = 4096,
    KEPT_FRAME_BYTES = 1 << 20,
    READ_ATTEMPTS = 3
};

/* It lies within one sector, which a device writes whole or not at all. */
typedef struct LogHeader {
    FormatMark mark;
    uint64_t seal, first_position, checkpoint_length, durable_length;
    uint64_t checksum; /* of the fields above */
} LogHeader;

static const FormatMark log_mark = {"pxq catalog", STORAGE_FORMAT_VERSION};

static Status write_header(CommitLog *log, Error *err)
{
    LogHeader header = {log_mark,    log->seal, log->first_position, log->checkpoint_length,
                        log->length, 0};
    header.checksum = hash_bytes(&header, offsetof(LogHeader, checksum));
    return file_write(&log->file, 0, &header, sizeof header, err);
}

static Status read_header(const char *path, Text bytes, LogHeader *header, Error *err)
{
    if (bytes.length < sizeof *header)
        return format_damage(err, path, "It is too short.");
    memcpy(header, bytes.bytes, sizeof *header);
    TRY(format_check(&header->mark, &log_mark, path, err));
    if (header->checksum != hash_bytes(header, offsetof(LogHeader, checksum)))
        return format_damage(err, path, "The checksum of its header is wrong.");
    return STATUS_OK;
}

/* The bytes of the file as they were at one moment. */
typedef struct LogImage {
    Buffer bytes;
    LogHeader header;
    bool has_writer; /* then the bytes end where its lock starts */
    uint64_t writer_offset;
} LogImage;

static Text image_text(const LogImage *image)
{
    return (Text){image->bytes.bytes, image->bytes.length};
}

static Status read_bytes(File *file, LogImage *image, Error *err)
{
    TRY(file_find_lock(file, (ByteRange){1, TO_THE_END}, &image->has_writer, &image->writer_offset,
                       err));
    /* Nobody contends for this lock. Taking it makes NFS forget what it has cached. */
    bool is_taken;
    TRY(file_try_lock(file, LOCK_SHARED, (ByteRange){0, 1}, &is_taken, err));
    uint64_t length = image->writer_offset;
    if (!image->has_writer)
        TRY(file_size(file, &length, err));
    TRY(memory_admit(length, err));
    image->bytes.length = 0;
    return file_read_some(file, 0, buffer_reserve(&image->bytes, length), length,
                          &image->bytes.length, err);
}

static Status read_image(File *file, LogImage *image, Error *err)
{
    TRY(read_bytes(file, image, err));
    if (!image->has_writer) { /* one may have come meanwhile */
        TRY(file_find_lock(file, (ByteRange){1, TO_THE_END}, &image->has_writer,
                           &image->writer_offset, err));
        if (image->has_writer)
            TRY(read_bytes(file, image, err));
    }
    return read_header(file->path, image_text(image), &image->header, err);
}

static Status check_end(const CommitLog *log, const LogImage *image, Error *err)
{
    const uint64_t durable_length =
        image->has_writer ? image->writer_offset : image->header.durable_length;
    if (image->bytes.length < durable_length)
        return format_damage(err, log->path, "Commits are missing from its end.");
    if (log->length < durable_length ||
        !log_frame_is_torn(image_text(image), log->length, log->seal))
        return format_damage(err, log->path, "The checksum of a commit is wrong.");
    return STATUS_OK;
}

static Status replay(CommitLog *log, const LogImage *image, RecordReader *reader, void *context,
                     Error *err)
{
    const LogHeader *header = &image->header;
    log->seal = header->seal;
    log->first_position = header->first_position;
    log->checkpoint_length = header->checkpoint_length;
    log->length = sizeof *header;
    log->file_length = image->bytes.length;
    log->was_interrupted = !image->has_writer && log->file_length != header->durable_length;
    for (Text records; log_frame_read(image_text(image), &log->length, log->seal, &records);)
        for (Text record; records.length > 0;)
            if (!log_frame_take_record(&records, &record) || !reader(context, record))
                return format_damage(err, log->path, "A commit does not fit those before it.");
    return check_end(log, image, err);
}

static Status read_log(CommitLog *log, RecordReader *reader, void *context, Error *err)
{
    TRY(file_open(log->path, FILE_READ, &log->file, err));
    LogImage image = {0};
    /* A read can meet a writer that is rewriting the header. */
    Status status = STATUS_FAILED;
    for (int attempt = 0; attempt < READ_ATTEMPTS && status != STATUS_OK; attempt++)
        status = read_image(&log->file, &image, err);
    if (status == STATUS_OK)
        status = replay(log, &image, reader, context, err);
    buffer_destroy(&image.bytes);
    file_close(&log->file);
    return status;
}

/* Drops whatever follows the last frame, for good. */
static Status cut_tail(CommitLog *log, Error *err)
{
    TRY(file_truncate(&log->file, log->length, err));
    log->file_length = log->length;
    return file_sync(&log->file, err);
}

static Status lock_tail(CommitLog *log, Error *err)
{
    bool is_taken;
    TRY(file_try_lock(&log->file, LOCK_EXCLUSIVE, (ByteRange){log->length, TO_THE_END}, &is_taken,
                      err));
    if (!is_taken)
        return error_set(err, SQLSTATE_OBJECT_IN_USE, "another program has locked \"%s\"",
                         log->path);
    return STATUS_OK;
}

static Status prepare_to_append(CommitLog *log, Error *err)
{
    TRY(file_open(log->path, FILE_UPDATE, &log->file, err));
    /* What is kept must be durable before anyone sees it. */
    if (log->was_interrupted) {
        TRY(cut_tail(log, err));
        TRY(directory_sync(log->directory, err));
    }
    TRY(lock_tail(log, err));
    log->must_be_closed = log->was_interrupted;
    file_remove(log->draft_path);
    return STATUS_OK;
}

Status commit_log_check_format(Arena *scratch, const char *directory, Error *err)
{
    const char *path = arena_format(scratch, "%s/" COMMIT_LOG_NAME, directory);
    File file;
    TRY(file_open(path, FILE_READ, &file, err));
    FormatMark mark;
    size_t length;
    const Status status = file_read_some(&file, 0, &mark, sizeof mark, &length, err);
    file_close(&file);
    TRY(status);
    if (length < sizeof mark)
        return format_damage(err, path, "It is too short.");
    return format_check(&mark, &log_mark, path, err);
}

Status commit_log_open(CommitLog *log, const char *directory, LogMode mode, RecordReader *reader,
                       void *context, Error *err)
{
    log->directory = arena_string(&log->paths, directory, strlen(directory));
    log->path = arena_format(&log->paths, "%s/" COMMIT_LOG_NAME, directory);
    log->draft_path = arena_format(&log->paths, "%s/" COMMIT_LOG_DRAFT_NAME, directory);
    if (mode == LOG_CREATE)
        return commit_log_checkpoint(log, NULL, 0, err);
    TRY(read_log(log, reader, context, err));
    return mode == LOG_READ ? STATUS_OK : prepare_to_append(log, err);
}

void commit_log_close(CommitLog *log)
{
    /* If either step is lost, the next job only recovers without need. */
    Error ignored;
    if (log->must_be_closed && !log->is_in_doubt && write_header(log, &ignored) == STATUS_OK) {
        const Status status = file_truncate(&log->file, log->length, &ignored);
        (void)status;
    }
    file_close(&log->file);
    buffer_destroy(&log->frame);
    arena_destroy(&log->paths);
    *log = (CommitLog){0};
}

uint64_t commit_log_position(const CommitLog *log)
{
    return log->first_position + log->length;
}

/* As much as the disk has room for: a commit does not need any. */
static void add_spare_space(CommitLog *log)
{
    static const char zeros[SPARE_WRITE_BYTES];
    const uint64_t wanted_length = log->file_length + SPARE_BYTES;
    while (log->file_length < wanted_length) {
        const size_t length = sizeof zeros - log->file_length % sizeof zeros;
        Error ignored;
        if (file_write(&log->file, log->file_length, zeros, length, &ignored) != STATUS_OK)
            return;
        log->file_length += length;
    }
}

/* At log->length. *end is where it stops. */
static Status write_frame(CommitLog *log, const Text *records, size_t count, uint64_t *end,
                          Error *err)
{
    Buffer *frame = &log->frame;
    log_frame_build(frame, log->length, log->seal, records, count);
    const Status status = file_write(&log->file, log->length, frame->bytes, frame->length, err);
    *end = log->length + frame->length;
    if (frame->length > KEPT_FRAME_BYTES)
        buffer_destroy(frame);
    return status;
}

static Status write_durably(CommitLog *log, const Text *records, size_t count, Error *err)
{
    uint64_t end;
    TRY(write_frame(log, records, count, &end, err));
    if (end > log->file_length) {
        log->file_length = end;
        add_spare_space(log);
    }
    TRY(file_sync(&log->file, err));
    log->length = end;
    file_unlock(&log->file, (ByteRange){0, end});
    return STATUS_OK;
}

Status commit_log_append(CommitLog *log, const Text *records, size_t count, Error *err)
{
    if (log->is_in_doubt) {
        error_fill(err, 0, SQLSTATE_IO_ERROR, "an earlier write to \"%s\" failed", log->path);
        return error_hint(err, "Mend the storage, then open the database again.");
    }
    log->must_be_closed = true;
    if (write_durably(log, records, count, err) == STATUS_OK)
        return STATUS_OK;
    /* The frame may be partly or wholly on the disk. */
    Error ignored;
    log->is_in_doubt = cut_tail(log, &ignored) != STATUS_OK;
    if (log->is_in_doubt)
        error_fill_hint(err, "Open the database again to see whether the change was made.");
    return STATUS_FAILED;
}

bool commit_log_wants_checkpoint(const CommitLog *log)
{
    return !log->is_in_doubt && log->length > 2 * log->checkpoint_length + LEAST_CHECKPOINT_BYTES;
}

static Status write_draft(CommitLog *draft, const Text *records, size_t count, Error *err)
{
    file_remove(draft->path);
    TRY(file_open(draft->path, FILE_CREATE_NEW, &draft->file, err));
    for (size_t index = 0; index < count; index++)
        TRY(write_frame(draft, &records[index], 1, &draft->length, err));
    draft->file_length = draft->checkpoint_length = draft->length;
    TRY(write_header(draft, err));
    if (count > 0) /* or a crash right after it would pass for a clean end */
        add_spare_space(draft);
    TRY(file_sync(&draft->file, err));
    return file_close_checked(&draft->file, err);
}

static Status install_draft(CommitLog *log, const CommitLog *draft, Error *err)
{
    /* Until the new name is durable, a commit could go to a file that a crash would lose. On NFS
     * even a rename that fails may have happened. */
    log->is_in_doubt = true;
    file_close(&log->file);
    TRY(file_rename(log->draft_path, log->path, err));
    TRY(directory_sync(log->directory, err));
    TRY(file_open(log->path, FILE_UPDATE, &log->file, err));
    log->seal = draft->seal;
    log->first_position = draft->first_position;
    log->length = log->checkpoint_length = draft->length;
    log->file_length = draft->file_length;
    TRY(lock_tail(log, err));
    log->is_in_doubt = false;
    return STATUS_OK;
}

Status commit_log_checkpoint(CommitLog *log, const Text *records, size_t count, Error *err)
{
    CommitLog draft = {.path = log->draft_path,
                       .seal = log_frame_new_seal(),
                       .first_position = commit_log_position(log),
                       .length = sizeof(LogHeader)};
    Status status = write_draft(&draft, records, count, err);
    if (status == STATUS_OK) {
        status = install_draft(log, &draft, err);
    } else {
        file_remove(log->draft_path);
        log->checkpoint_length = log->length; /* so that the next try waits */
    }
    commit_log_close(&draft);
    return status;
}
