// SPDX-License-Identifier: MIT
/*
 * Usage: assembly [--allocate] SECONDS SCENE...
 * Runs the hand-written assembly of packaged libraries, each scene for SECONDS of CPU time, or once
 * with 0. A scene is named by its own name or by its library's. With --allocate, it steps through
 * the scene, and allocates a byte at each instruction that it has not yet seen.
 */
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <gmp.h>
#include <openssl/bn.h>
#include <openssl/ec.h>
#include <openssl/evp.h>
#include <openssl/obj_mac.h>
#include <x264.h>

#include "workloads/unobserved.h"

#define __opaque __attribute__((noipa))
#define COUNT(array) (sizeof(array) / sizeof(*(array)))
#define PICTURE_SIDE 48

static uint8_t input[1 << 16], output[sizeof(input) + EVP_MAX_BLOCK_LENGTH];
/* Short for stepping, and of a length that leaves a tail for each of the loops. */
static int length = 1000 + 16 * 3 + 7;

static void check(bool is_fine)
{
	if (!is_fine)
		abort();
}

static const char *const digest_names[] = { "SHA1", "SHA256", "SHA512", "SHA3-256", "MD5" };
static const char *const cipher_names[] = { "AES-128-GCM",     "AES-256-CTR", "AES-128-XTS",
					    "AES-128-CBC",     "AES-128-OCB", "ChaCha20-Poly1305",
					    "CAMELLIA-128-CBC" };
static const int modulus_bits[] = { 512, 1024, 1216, 2048 };

static struct {
	EVP_MD_CTX *digests[COUNT(digest_names)];
	EVP_CIPHER_CTX *ciphers[COUNT(cipher_names)];
	BN_MONT_CTX *moduli[COUNT(modulus_bits)];
	BIGNUM *numbers[COUNT(modulus_bits)][2], *result, *exponent;
	BN_CTX *room;
	EC_GROUP *curve;
	EC_POINT *point;
} ssl;

static void prepare_openssl(void)
{
	ssl.room = BN_CTX_new();
	ssl.result = BN_new();
	ssl.exponent = BN_bin2bn(input, 32, NULL);
	ssl.curve = EC_GROUP_new_by_curve_name(NID_X9_62_prime256v1);
	ssl.point = EC_POINT_dup(EC_GROUP_get0_generator(ssl.curve), ssl.curve);
	for (size_t i = 0; i < COUNT(digest_names); i++) {
		ssl.digests[i] = EVP_MD_CTX_new();
		check(EVP_DigestInit(ssl.digests[i], EVP_get_digestbyname(digest_names[i])));
	}
	for (size_t i = 0; i < COUNT(cipher_names); i++) {
		ssl.ciphers[i] = EVP_CIPHER_CTX_new();
		check(EVP_EncryptInit(ssl.ciphers[i], EVP_get_cipherbyname(cipher_names[i]), input,
				      input + 64));
	}
	for (size_t i = 0; i < COUNT(modulus_bits); i++) {
		BIGNUM *modulus = BN_bin2bn(input, modulus_bits[i] / 8, NULL);

		check(BN_set_bit(modulus, 0) && BN_set_bit(modulus, modulus_bits[i] - 1));
		ssl.numbers[i][0] = BN_bin2bn(input + 1, modulus_bits[i] / 8 - 1, NULL);
		ssl.numbers[i][1] = modulus;
		ssl.moduli[i] = BN_MONT_CTX_new();
		check(BN_MONT_CTX_set(ssl.moduli[i], modulus, ssl.room));
	}
}

static __opaque void in_digests(void)
{
	for (size_t i = 0; i < COUNT(ssl.digests); i++)
		check(EVP_DigestUpdate(ssl.digests[i], input, length));
}

static __opaque void in_sha512(void)
{
	check(EVP_DigestUpdate(ssl.digests[2], input, length));
}

static __opaque void in_ciphers(void)
{
	int written;

	for (size_t i = 0; i < COUNT(ssl.ciphers); i++)
		check(EVP_EncryptUpdate(ssl.ciphers[i], output, &written, input, length));
}

static __opaque void in_gcm(void)
{
	int written;

	check(EVP_EncryptUpdate(ssl.ciphers[0], output, &written, input, length));
}

static __opaque void in_powers(void)
{
	for (size_t i = 0; i < COUNT(ssl.moduli); i++) {
		BIGNUM *base = ssl.numbers[i][0], *modulus = ssl.numbers[i][1];

		check(BN_mod_exp_mont(ssl.result, base, ssl.exponent, modulus, ssl.room,
				      ssl.moduli[i]));
		/* The fastest code is for an exponent that is as long as the modulus. */
		check(BN_mod_exp_mont_consttime(ssl.result, base, base, modulus, ssl.room,
						ssl.moduli[i]));
	}
}

static __opaque void in_curve(void)
{
	check(EC_POINT_mul(ssl.curve, ssl.point, ssl.exponent, ssl.point, ssl.exponent, ssl.room));
}

static mpz_t large, small, product, rest;

static void prepare_gmp(void)
{
	mpz_inits(large, small, product, rest, NULL);
	mpz_import(large, 70 * 8 + 3, 1, 1, 0, 0, input);
	mpz_import(small, 13 * 8, 1, 1, 0, 0, input + 1);
	mpz_setbit(small, 0);
	mpz_realloc2(product, 1 << 14);
	mpz_realloc2(rest, 1 << 14);
}

/* These allocate nothing. */
static __opaque void in_products(void)
{
	mpz_mul(product, large, small);
	mpz_mul(product, large, large);
	mpz_mul(rest, small, small);
	mpz_addmul_ui(product, large, 12345);
	mpz_submul_ui(product, large, 12345);
	mpz_mul_2exp(rest, product, 7);
	mpz_tdiv_q_2exp(rest, rest, 3);
	mpz_tdiv_qr(product, rest, product, small);
}

static __opaque void in_numbers(void)
{
	mpz_gcd(rest, large, small);
	mpz_powm(rest, large, small, small);
	mpz_sqrtrem(product, rest, large);
	mpz_divexact_ui(rest, large, 3);
	check(mpz_fdiv_ui(large, 1000003) + mpz_popcount(large) + mpz_hamdist(large, small));
	mpz_get_str((char *)output, 10, large);
}

static x264_t *encoder;
static x264_picture_t picture;

static void prepare_x264(void)
{
	x264_param_t settings;

	check(!x264_param_default_preset(&settings, "medium", "zerolatency"));
	settings.i_width = settings.i_height = PICTURE_SIDE;
	settings.i_threads = 1;
	settings.i_log_level = X264_LOG_ERROR;
	encoder = x264_encoder_open(&settings);
	check(encoder && !x264_picture_alloc(&picture, X264_CSP_I420, PICTURE_SIDE, PICTURE_SIDE));
}

/* Waves that move, with a little noise. */
static void draw_picture(void)
{
	picture.i_pts++;
	for (int i = 0; i < PICTURE_SIDE * PICTURE_SIDE * 3 / 2; i++) {
		long x = i % PICTURE_SIDE + picture.i_pts, y = i / PICTURE_SIDE;

		picture.img.plane[0][i] = x * x / 8 + y * 3 + input[(i + picture.i_pts) % 4096] % 8;
	}
}

static __opaque void in_video(void)
{
	x264_picture_t encoded;
	x264_nal_t *units;
	int count;

	for (int i = 0; i < 2; i++) {
		run_unobserved(draw_picture);
		check(x264_encoder_encode(encoder, &units, &count, &picture, &encoded) > 0);
	}
}

static const struct scene {
	const char *library, *name;
	void (*prepare)(void);
	void (*play)(void);
} scenes[] = {
	{ "openssl", "gcm", prepare_openssl, in_gcm },
	{ "openssl", "sha512", prepare_openssl, in_sha512 },
	{ "openssl", "digests", prepare_openssl, in_digests },
	{ "openssl", "ciphers", prepare_openssl, in_ciphers },
	{ "openssl", "powers", prepare_openssl, in_powers },
	{ "openssl", "curve", prepare_openssl, in_curve },
	{ "gmp", "products", prepare_gmp, in_products },
	{ "gmp", "numbers", prepare_gmp, in_numbers },
	{ "x264", "video", prepare_x264, in_video },
};

static void allocate(int number, siginfo_t *info, void *context)
{
	static uint8_t seen[1 << 20];
	uint8_t *mark = &seen[(uintptr_t)info->si_addr % sizeof(seen)];
	void *volatile byte;

	if (*mark)
		return;
	*mark = 1;
	byte = malloc(1);
	free(byte);
}

/* In a function of its own, whose red zone is free and whose rules are right. */
static __attribute__((naked, noipa)) void flip_trap_flag(void)
{
	asm("pushf; .cfi_adjust_cfa_offset 8; xorq $0x100, (%rsp);"
	    "popf; .cfi_adjust_cfa_offset -8; ret");
}

static double cpu_seconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static __opaque void play(const struct scene *scene, double seconds, bool allocates)
{
	double end;

	run_unobserved(scene->prepare);
	end = cpu_seconds() + seconds;
	if (allocates)
		flip_trap_flag();
	do
		scene->play();
	while (seconds && cpu_seconds() < end);
	if (allocates)
		flip_trap_flag();
}

static void fill_input(void)
{
	unsigned int seed = 1;

	for (size_t i = 0; i < sizeof(input); i++)
		input[i] = rand_r(&seed) >> 8;
}

/* A page that a large frame leaves untouched would cut the first stacks of the perf engine. */
static void touch_stack(void)
{
	char room[256 << 10];

	explicit_bzero(room, sizeof(room));
}

int main(int argc, char **argv)
{
	bool allocates = argc > 1 && !strcmp(argv[1], "--allocate");
	double seconds;

	if (argc < 3 + allocates) {
		fputs("usage: assembly [--allocate] SECONDS SCENE...\n", stderr);
		return 2;
	}
	if (allocates)
		sigaction(SIGTRAP,
			  &(struct sigaction){ .sa_sigaction = allocate, .sa_flags = SA_SIGINFO },
			  NULL);
	seconds = strtod(argv[1 + allocates], NULL);
	length = seconds ? (int)sizeof(input) : length;
	run_unobserved(fill_input);
	run_unobserved(touch_stack);
	for (char **name = argv + 2 + allocates; *name; name++) {
		for (const struct scene *scene = scenes; scene < scenes + COUNT(scenes); scene++) {
			if (!strcmp(*name, scene->library) || !strcmp(*name, scene->name))
				play(scene, seconds, allocates);
		}
	}
	/* What the libraries do at exit is of no interest. */
	_Exit(0);
}
