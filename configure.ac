# SPDX-License-Identifier: MIT
AC_INIT([profctl],
	m4_esyscmd_s([sed -n 's/^#define PROFCTL_VERSION "\(.*\)"/\1/p' kmod/version.h]))
AC_CONFIG_SRCDIR([include/profctl.h])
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
PKG_PROG_PKG_CONFIG
PKG_INSTALLDIR

# The parts

AC_ARG_ENABLE([tools],
	AS_HELP_STRING([--disable-tools], [build only libprofctl, which needs nothing but libc]),
	[], [enable_tools=yes])
AC_ARG_ENABLE([collectors],
	AS_HELP_STRING([--disable-collectors], [leave out the libraries that record loads into programs]),
	[], [AS_IF([test "$enable_tools$enable_shared" = yesyes], [enable_collectors=yes],
		[enable_collectors=no])])
AC_ARG_ENABLE([man-pages],
	AS_HELP_STRING([--disable-man-pages], [install no manual pages; the default when cross-compiling]),
	[], [AS_IF([test "$enable_tools$cross_compiling" = yesno], [enable_man_pages=yes],
		[enable_man_pages=no])])
AC_ARG_WITH([jdk],
	AS_HELP_STRING([--with-jdk@<:@=DIR@:>@],
		[build the JVM agent with this JDK's headers @<:@default: javac's, if any@:>@]),
	[], [with_jdk=auto])
AC_ARG_WITH([debuginfod],
	AS_HELP_STRING([--without-debuginfod], [never fetch debug information from a server]),
	[], [with_debuginfod=$enable_tools])
AC_ARG_WITH([libcurl],
	AS_HELP_STRING([--without-libcurl], [leave out watch --push]),
	[], [with_libcurl=$enable_tools])

AS_IF([test "$enable_collectors" = yes && test "$enable_tools$enable_shared" != yesyes],
	[AC_MSG_ERROR([the collectors cannot go with --disable-tools or --disable-shared])])
AS_IF([test "$enable_man_pages" = yes && test "$enable_tools$cross_compiling" != yesno],
	[AC_MSG_ERROR([the manual pages are made by running profctl, so they cannot go with --disable-tools or cross-compiling])])

# PROFCTL_FOLDER(VARIABLE, DEFAULT, WHAT). Nothing is installed into a folder with an empty name.
AC_DEFUN([PROFCTL_FOLDER], [
	AC_ARG_WITH([$1], AS_HELP_STRING([--with-$1=DIR], [where $3 goes, or "no" for nowhere]))
	AS_CASE([$with_$1], [no], [$1=], [yes | ''], [$1='$2'], [$1=$with_$1])
	AC_SUBST([$1])])
PROFCTL_FOLDER([bashcompletiondir], [${datadir}/bash-completion/completions], [bash's completion])
PROFCTL_FOLDER([systemdsystemunitdir], [${prefix}/lib/systemd/system], [the unit profctl-watch])
PROFCTL_FOLDER([sysusersdir], [${prefix}/lib/sysusers.d], [the definition of group profctl])
PROFCTL_FOLDER([udevrulesdir], [${prefix}/lib/udev/rules.d], [the device's udev rule])

# The machine. The compiler is asked, since flags such as -m32 do not show in --host.

AC_MSG_CHECKING([for a 64-bit little-endian Linux])
AC_COMPILE_IFELSE([AC_LANG_SOURCE([[
#if !defined(__linux__) || !defined(__LP64__) || __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error
#endif
]])], [AC_MSG_RESULT([yes])], [AC_MSG_RESULT([no])
	AC_MSG_ERROR([profctl and its library are only for 64-bit little-endian Linux])])

AC_CHECK_DECL([__x86_64__], [arch=x86], [AC_CHECK_DECL([__aarch64__], [arch=arm64], [arch=generic])])
AS_IF([test "$enable_tools$arch" = yesgeneric],
	[AC_MSG_ERROR([the profctl program is only for x86-64 and arm64; --disable-tools builds the library for $host_cpu])])

# Other projects

# PROFCTL_MISSING(WHAT, THE SWITCH THAT DOES WITHOUT IT)
AC_DEFUN([PROFCTL_MISSING],
	[AC_MSG_ERROR([$1 is missing; on Debian, "make deps" in the sources installs all that the build needs, and $2 does without it])])

AS_IF([test "$enable_tools" = yes], [
	PKG_CHECK_MODULES([DEPS], m4_normalize([
		capstone
		glib-2.0 >= 2.68
		gsl
		jansson
		libdw
		libelf
		libkmod
		liblzma
		libnl-genl-3.0
		libprotobuf-c
		libzstd
		ncursesw >= 6.1
		yaml-0.1
		zlib
	]), [], [AC_MSG_NOTICE([$DEPS_PKG_ERRORS])
		 PROFCTL_MISSING([a library], [--disable-tools])])
	AC_CHECK_LIB([iberty], [cplus_demangle], [DEPS_LIBS="$DEPS_LIBS -liberty"],
		[PROFCTL_MISSING([libiberty], [--disable-tools])])
	AC_CHECK_PROG([PROTOC_C], [protoc-c], [protoc-c])
	AS_IF([test -z "$PROTOC_C"], [PROFCTL_MISSING([protoc-c], [--disable-tools])])

	# Only the unit tests need it.
	PKG_CHECK_MODULES([CMOCKA], [cmocka], [], [CMOCKA_LIBS=-lcmocka])
])

# PROFCTL_LOADED(PACKAGE, NAME OF ITS SWITCH): it is loaded when needed, so only its header counts.
AC_DEFUN([PROFCTL_LOADED], [AS_IF([test "$with_$2" != no],
	[PKG_CHECK_EXISTS([$1], [DEPS_CFLAGS="$DEPS_CFLAGS $($PKG_CONFIG --cflags $1)"],
		[PROFCTL_MISSING([$1], [--without-$2])])])])
PROFCTL_LOADED([libdebuginfod], [debuginfod])
PROFCTL_LOADED([libcurl], [libcurl])

AS_IF([test "$enable_collectors" = yes], [AC_CHECK_FUNC([_dl_find_object], [],
	[AC_MSG_ERROR([the collectors need glibc 2.35 or later; --disable-collectors does without them])])])

# The JVM agent needs only a JDK's headers.
AS_CASE([$enable_collectors:$with_jdk],
	[no:* | *:no], [jdk=],
	[*:yes | *:auto], [
		AC_PATH_PROG([JAVAC], [javac])
		jdk=${JAVAC:+$(dirname "$(dirname "$(realpath "$JAVAC")")")}],
	[jdk=$with_jdk])
AS_IF([test -n "$jdk" && test -f "$jdk/include/jvmti.h"],
	[JDK_CFLAGS="-isystem $jdk/include -isystem $jdk/include/linux" with_jdk=$jdk],
	[test "$with_jdk" = auto || test "$with_jdk" = no], [with_jdk=no],
	[AC_MSG_ERROR([--with-jdk needs the collectors, and a JDK that has include/jvmti.h])])
AC_SUBST([JDK_CFLAGS])

AM_CONDITIONAL([ARCH_X86], [test "$arch" = x86])
AM_CONDITIONAL([ARCH_ARM64], [test "$arch" = arm64])
AM_CONDITIONAL([TOOLS], [test "$enable_tools" = yes])
AM_CONDITIONAL([COLLECTORS], [test "$enable_collectors" = yes])
AM_CONDITIONAL([MAN_PAGES], [test "$enable_man_pages" = yes])
AM_CONDITIONAL([HAVE_JDK], [test "$with_jdk" != no])
AM_CONDITIONAL([HAVE_DEBUGINFOD], [test "$with_debuginfod" != no])
AM_CONDITIONAL([HAVE_LIBCURL], [test "$with_libcurl" != no])

# Warnings in other projects' headers are not ours to mend.
DEPS_CFLAGS=$(echo " $DEPS_CFLAGS" | sed 's/ -I/ -isystem /g')
AC_SUBST([WARNINGS], ["-Wall -Wextra -Wno-unused-parameter -Wshadow -Wmissing-prototypes"])
# Unlike GCC, Clang objects to a table's row that names one field and leaves the last ones zero,
# and Clang 14 calls a variable unused that exists for its clean-up, as a lock's guard does.
AC_CHECK_DECL([__clang__], [WARNINGS="$WARNINGS -Wno-missing-field-initializers -Wno-unused-variable"])

AC_SUBST([ROOMS], ["common runtime core record report"])

AC_CONFIG_HEADERS([config.h])
# Among the sources, make then prefers this to the front-door Makefile, until "make distclean".
AC_CONFIG_FILES([GNUmakefile:user.mk.in flags.mk:scripts/flags.mk.in])
AC_OUTPUT

AC_MSG_NOTICE([profctl $VERSION for $host, with libprofctl and:

  the program:   $enable_tools
  collectors:    $enable_collectors
  JVM agent:     $with_jdk
  debuginfod:    $with_debuginfod
  libcurl:       $with_libcurl
  manual pages:  $enable_man_pages
])
