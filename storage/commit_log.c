#include "storage/commit_log.h"

#include "common/hash.h"
#include "storage/format.h"

enum { LEAST_CHECKPOINT_BYTES = 1 << 20 };

/* It lies within one sector, which a device writes whole or not at all. */
typedef struct LogHeader {
    FormatMark mark;
    uint64_t checkpoint_length, durable_length;
    uint64_t checksum; /* of the fields above */
} LogHeader;

typedef struct RecordHeader {
    uint64_t length;
    uint64_t checksum; /* of the record and its offset */
} RecordHeader;

static const FormatMark log_mark = {"pxq catalog", STORAGE_FORMAT_VERSION};

static Status write_header(File *file, uint64_t checkpoint_length, uint64_t durable_length,
                           Error *err)
{
    LogHeader header = {log_mark, checkpoint_length, durable_length, 0};
    header.checksum = hash_bytes(&header, offsetof(LogHeader, checksum));
    return file_write(file, 0, &header, sizeof header, err);
}

static Status read_header(const char *path, const Buffer *bytes, LogHeader *header, Error *err)
{
    if (bytes->length < sizeof *header)
        return format_damage(err, path, "It is too short.");
    memcpy(header, bytes->bytes, sizeof *header);
    TRY(format_check(&header->mark, &log_mark, path, err));
    if (header->checksum != hash_bytes(header, offsetof(LogHeader, checksum)))
        return format_damage(err, path, "The checksum of its header is wrong.");
    return STATUS_OK;
}

static uint64_t record_checksum(Text record, uint64_t offset)
{
    return hash_combine(offset, hash_bytes(record.bytes, record.length));
}

/* Advances *offset past the record. */
static Status write_record(File *file, uint64_t *offset, Text record, Error *err)
{
    const RecordHeader header = {record.length, record_checksum(record, *offset)};
    TRY(file_write(file, *offset, &header, sizeof header, err));
    TRY(file_write(file, *offset + sizeof header, record.bytes, record.length, err));
    *offset += sizeof header + record.length;
    return STATUS_OK;
}

/* False unless a whole, sound record starts there. */
static bool read_record(const Buffer *bytes, size_t offset, Text *record)
{
    RecordHeader header;
    if (bytes->length - offset < sizeof header)
        return false;
    memcpy(&header, bytes->bytes + offset, sizeof header);
    if (header.length > bytes->length - offset - sizeof header)
        return false;
    *record = (Text){bytes->bytes + offset + sizeof header, header.length};
    return header.checksum == record_checksum(*record, offset);
}

static Status replay(CommitLog *log, const Buffer *bytes, RecordReader *reader, void *context,
                     Error *err)
{
    LogHeader header;
    TRY(read_header(log->path, bytes, &header, err));
    log->checkpoint_length = header.checkpoint_length;
    log->length = sizeof header;
    for (Text record; read_record(bytes, log->length, &record);) {
        if (!reader(context, record))
            return format_damage(err, log->path, "A commit does not fit those before it.");
        log->length += sizeof(RecordHeader) + record.length;
    }
    if (log->length < header.durable_length)
        return format_damage(err, log->path,
                             bytes->length < header.durable_length
                                 ? "Commits are missing from its end."
                                 : "The checksum of a commit is wrong.");

    TRY(file_open(log->path, FILE_UPDATE, &log->file, err));
    if (bytes->length == header.durable_length)
        return STATUS_OK;
    /* The last job died while committing. What is kept must be durable before anyone sees it. */
    TRY(file_truncate(&log->file, log->length, err));
    TRY(file_sync(&log->file, err));
    return write_header(&log->file, log->checkpoint_length, log->length, err);
}

Status commit_log_open(CommitLog *log, const char *directory, bool is_new, RecordReader *reader,
                       void *context, Error *err)
{
    log->directory = arena_string(&log->paths, directory, strlen(directory));
    log->path = arena_format(&log->paths, "%s/" COMMIT_LOG_NAME, directory);
    log->draft_path = arena_format(&log->paths, "%s/" COMMIT_LOG_DRAFT_NAME, directory);
    if (is_new)
        return commit_log_checkpoint(log, NULL, 0, err);
    Buffer bytes = {0};
    Status status = file_read_all(log->path, &bytes, err);
    if (status == STATUS_OK)
        status = replay(log, &bytes, reader, context, err);
    buffer_destroy(&bytes);
    if (status == STATUS_OK)
        file_remove(log->draft_path);
    return status;
}

void commit_log_close(CommitLog *log)
{
    file_close(&log->file);
    arena_destroy(&log->paths);
    *log = (CommitLog){0};
}

/* Takes back a record that may be partly or wholly on the disk. */
static Status undo_append(CommitLog *log, Error *err)
{
    Error ignored;
    log->is_in_doubt = file_truncate(&log->file, log->length, &ignored) != STATUS_OK ||
                       file_sync(&log->file, &ignored) != STATUS_OK;
    if (log->is_in_doubt)
        error_fill_hint(err, "Open the database again to see whether the change was made.");
    return STATUS_FAILED;
}

Status commit_log_append(CommitLog *log, Text record, Error *err)
{
    if (log->is_in_doubt) {
        error_fill(err, 0, SQLSTATE_IO_ERROR, "an earlier write to \"%s\" failed", log->path);
        return error_hint(err, "Mend the storage, then open the database again.");
    }
    uint64_t end = log->length;
    if (write_record(&log->file, &end, record, err) != STATUS_OK ||
        file_sync(&log->file, err) != STATUS_OK)
        return undo_append(log, err);
    log->length = end;
    /* The commit stands whatever becomes of this. */
    Error ignored;
    log->is_in_doubt = write_header(&log->file, log->checkpoint_length, end, &ignored) != STATUS_OK;
    return STATUS_OK;
}

bool commit_log_wants_checkpoint(const CommitLog *log)
{
    return !log->is_in_doubt && log->length > 2 * log->checkpoint_length + LEAST_CHECKPOINT_BYTES;
}

static Status write_draft(const char *path, File *draft, const Text *records, size_t count,
                          uint64_t *length, Error *err)
{
    file_remove(path);
    TRY(file_open(path, FILE_CREATE_NEW, draft, err));
    *length = sizeof(LogHeader);
    for (size_t index = 0; index < count; index++)
        TRY(write_record(draft, length, records[index], err));
    TRY(write_header(draft, *length, *length, err));
    TRY(file_sync(draft, err));
    return file_close_checked(draft, err);
}

Status commit_log_checkpoint(CommitLog *log, const Text *records, size_t count, Error *err)
{
    File draft = {0};
    uint64_t length;
    if (write_draft(log->draft_path, &draft, records, count, &length, err) != STATUS_OK) {
        file_close(&draft);
        file_remove(log->draft_path);
        log->checkpoint_length = log->length; /* so that the next try waits */
        return STATUS_FAILED;
    }
    /* Until the new name is durable, a commit could go to a file that a crash would lose. On NFS
     * even a rename that fails may have happened. */
    log->is_in_doubt = true;
    file_close(&log->file);
    TRY(file_rename(log->draft_path, log->path, err));
    TRY(directory_sync(log->directory, err));
    TRY(file_open(log->path, FILE_UPDATE, &log->file, err));
    log->length = log->checkpoint_length = length;
    log->is_in_doubt = false;
    return STATUS_OK;
}
