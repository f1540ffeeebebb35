# SPDX-License-Identifier: MIT
AC_INIT([profctl],
	m4_esyscmd_s([sed -n 's/^#define PROFCTL_VERSION "\(.*\)"/\1/p' kmod/version.h]))
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AM_INIT_AUTOMAKE([foreign subdir-objects no-dist -Wall -Wno-portability])
AM_SILENT_RULES([yes])
# The front-door Makefile decides when to run autotools again.
AM_MAINTAINER_MODE([disable])

: "${AR_FLAGS=cr}" "${ARFLAGS=cr}"
AC_SUBST([ARFLAGS])
AC_PROG_CC
LT_INIT
PKG_INSTALLDIR

AC_DEFUN([PROFCTL_MISSING],
	[AC_MSG_ERROR([$1 is missing; on Debian, "make deps" installs all that the build needs])])

PKG_CHECK_MODULES([DEPS], m4_normalize([
	capstone
	glib-2.0 >= 2.68
	gsl
	jansson
	libdebuginfod
	libdw
	libelf
	libnl-genl-3.0
	libprotobuf-c
	zlib
]), [], [AC_MSG_NOTICE([$DEPS_PKG_ERRORS])
	 PROFCTL_MISSING([a library])])

AC_CHECK_LIB([iberty], [cplus_demangle], [DEPS_LIBS="$DEPS_LIBS -liberty"],
	[PROFCTL_MISSING([libiberty])])

# Loaded when it is needed, so only its header counts here.
PKG_CHECK_EXISTS([libcurl], [], [PROFCTL_MISSING([libcurl])])

AC_CHECK_PROG([PROTOC_C], [protoc-c], [protoc-c])
AS_IF([test -z "$PROTOC_C"], [PROFCTL_MISSING([protoc-c])])

# The JVM agent needs only a JDK's headers, and is left out without them.
AC_PATH_PROG([JAVAC], [javac])
AS_IF([test -n "$JAVAC"], [jdk_include=$(dirname "$(dirname "$(realpath "$JAVAC")")")/include])
AS_IF([test -f "$jdk_include/jvmti.h"],
	[JDK_CFLAGS="-isystem $jdk_include -isystem $jdk_include/linux"])
AC_SUBST([JDK_CFLAGS])
AM_CONDITIONAL([HAVE_JDK], [test -n "$JDK_CFLAGS"])

# Only the unit tests need it.
PKG_CHECK_MODULES([CMOCKA], [cmocka], [], [CMOCKA_LIBS=-lcmocka])

# Warnings in other projects' headers are not ours to mend.
DEPS_CFLAGS=$(echo " $DEPS_CFLAGS" | sed 's/ -I/ -isystem /g')
AC_SUBST([WARNINGS], ["-Wall -Wextra -Wno-unused-parameter -Wshadow -Wmissing-prototypes"])
# Unlike GCC, Clang objects to a table's row that names one field and leaves the last ones zero,
# and Clang 14 calls a variable unused that exists for its clean-up, as a lock's guard does.
AC_CHECK_DECL([__clang__], [WARNINGS="$WARNINGS -Wno-missing-field-initializers -Wno-unused-variable"])

AC_CONFIG_HEADERS([config.h])
AC_CONFIG_FILES([Makefile:user.mk.in flags.mk:scripts/flags.mk.in])
AC_OUTPUT
