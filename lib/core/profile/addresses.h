/* SPDX-License-Identifier: MIT */
/* The labels of ticks that were recorded with --data. They are saved in files, with these texts. */
#ifndef PROFILE_ADDRESSES_H
#define PROFILE_ADDRESSES_H

#define LABEL_DATA_ADDRESS "data_address" /* number: in the process */

#define LABEL_DATA_ACCESS "data_access"
#define DATA_READ "read"
#define DATA_WRITE "write"

/* The name of a file, or one of these. */
#define LABEL_DATA_MAPPING "data_mapping"
#define DATA_IN_HEAP "[heap]"
#define DATA_IN_STACK "[stack]"
#define DATA_IN_ANONYMOUS "[anon]"
#define DATA_IN_FILE "[file]"
#define DATA_IN_UNKNOWN "[unknown]"

/* A global that has a symbol, as "counters" or "counters+8". */
#define LABEL_DATA_VARIABLE "data_variable"

#endif
