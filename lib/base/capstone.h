/* SPDX-License-Identifier: MIT */
#ifndef BASE_CAPSTONE_H
#define BASE_CAPSTONE_H

/* Gives back the megabytes that libcapstone takes, unless it is in use. cs_open() loads it again. */
void capstone_unload(void);

#endif
