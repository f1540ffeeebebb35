/* SPDX-License-Identifier: MIT */
/* From the JVM's signatures to names as Java source has them. What does not fit is dropped. */
#ifndef JVM_SIGNATURE_H
#define JVM_SIGNATURE_H

#define NAME_SIZE 1024

void signature_class(char text[NAME_SIZE], const char *signature);

/* Adds ".method(int, String)" to a class's name. */
void signature_add_method(char text[NAME_SIZE], const char *method, const char *signature);

#endif
