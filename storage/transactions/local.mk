libstorage_a_SOURCES += storage/transactions/temporary_objects.c storage/transactions/temporary_objects.h
libstorage_a_SOURCES += storage/transactions/transaction.c storage/transactions/transaction.h
libstorage_a_SOURCES += storage/transactions/transaction_commit.c
libstorage_a_SOURCES += storage/transactions/transaction_edit.c
libstorage_a_SOURCES += storage/transactions/transaction_state.h
