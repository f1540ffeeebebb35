/* SPDX-License-Identifier: MIT */
/*
 * Decompression of bytes that anyone may have written. An error's message is the end of a sentence
 * about them, such as "is damaged".
 */
#ifndef BASE_DECOMPRESS_H
#define BASE_DECOMPRESS_H

#include <stdint.h>

#include "base/error.h"

/* Refuses a result that is too large, in itself or for so few compressed bytes. */
bool decompress_check_size(uint64_t size, size_t compressed_size, GError **error);

/* The result has exactly @size bytes. */
GBytes *decompress_zstd(const void *data, size_t compressed_size, uint64_t size, GError **error);

GBytes *decompress_xz(const void *data, size_t compressed_size, GError **error);

#endif
