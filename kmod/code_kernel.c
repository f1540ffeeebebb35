// SPDX-License-Identifier: GPL-2.0-only
/* Kernel text as code modules, kept in step with kernel modules that come and go, and its names. */

#include <linux/kallsyms.h>
#include <linux/kobject.h>
#include <linux/module.h>

#include "arch.h"
#include "session.h"

/* A function of unloaded text. The records follow one another, and one of length 0 ends them. */
struct kept_symbol {
	u32 offset;
	u32 length;
	char name[];
};

static unsigned long image_start __ro_after_init, image_end __ro_after_init;

/*
 * sprint_symbol() gives "name+0xoffset/0xlength [module]", or the bare address if it has none. It
 * takes no lock, as it has to work in an oops.
 */
bool profctl_kernel_look_up(unsigned long address, char name[KSYM_SYMBOL_LEN],
			    unsigned long *offset, unsigned long *length)
{
	char *plus;

	sprint_symbol(name, address);
	plus = strchr(name, '+');
	if (!plus)
		return false;
	*plus = '\0';
	return sscanf(plus + 1, "%lx/%lx", offset, length) == 2;
}

/* A BPF program passes too, but an unmapped page parts it from the image. */
bool profctl_kernel_seems_image(unsigned long address)
{
	char name[KSYM_SYMBOL_LEN];

	sprint_symbol(name, address);
	return strchr(name, '+') && !strchr(name, '[');
}

/* The image's last address on the way from the scheduler to @outside. Its bounds are not exported. */
unsigned long profctl_kernel_find_edge(unsigned long outside)
{
	unsigned long inside = (unsigned long)schedule;

	while (abs((long)(outside - inside)) > 1) {
		unsigned long middle = inside + (long)(outside - inside) / 2;

		if (profctl_kernel_seems_image(middle))
			inside = middle;
		else
			outside = middle;
	}
	return inside;
}

int __init profctl_kernel_find_image(void)
{
	if (!profctl_kernel_seems_image((unsigned long)schedule)) {
		pr_err("profctl: the kernel was built without CONFIG_KALLSYMS\n");
		return -ENODEV;
	}
	profctl_arch_kernel_image(&image_start, &image_end);
	return 0;
}

static struct profctl_code *code_at(struct latch_tree_node *node)
{
	return container_of(node, struct profctl_code, latch);
}

static bool text_less(struct latch_tree_node *a, struct latch_tree_node *b)
{
	return code_at(a)->base < code_at(b)->base;
}

static int text_compare(void *address, struct latch_tree_node *node)
{
	const struct profctl_code *code = code_at(node);

	if ((unsigned long)address < code->base)
		return -1;
	return (unsigned long)address - code->base >= code->info.length;
}

static const struct latch_tree_ops text_order = { .less = text_less, .comp = text_compare };

static struct profctl_code *find_module_text(struct profctl_codes *codes, unsigned long address)
{
	struct latch_tree_node *node = latch_tree_find((void *)address, &codes->by_address,
						       &text_order);

	return node ? code_at(node) : NULL;
}

/* With interrupts off. Whether it is in the image or in a kernel module's text, and so no device's. */
bool profctl_kernel_is_text(struct profctl_session *session, unsigned long address)
{
	return address - image_start < image_end - image_start ||
	       find_module_text(&session->codes, address);
}

/* With interrupts off. No code if the address may be in a kernel module that found no room. */
struct profctl_text profctl_kernel_find(struct profctl_session *session,
					struct profctl_sample *sample, unsigned long address)
{
	struct profctl_codes *codes = &session->codes;
	struct profctl_code *code;

	if (likely(address - image_start < image_end - image_start) || !session->owner.perfmon)
		return (struct profctl_text){ codes->kernel, image_start };
	code = find_module_text(codes, address);
	if (code)
		return (struct profctl_text){ code, code->base };
	if (READ_ONCE(codes->kernel_text_missing))
		return (struct profctl_text){};
	return profctl_jit_find(session, sample, address);
}

/* Without a @name it is a blank, for generated code. */
struct profctl_code *profctl_kernel_create_text(struct profctl_session *session,
						enum profctl_module_kind kind, const char *name,
						unsigned long base)
{
	const struct profctl_module info = { .kind = kind };
	struct profctl_code *code = profctl_code_create(session, &info, name,
							kind == PROFCTL_MODULE_KMOD ? name :
										      "[kernel]");

	if (IS_ERR(code))
		return code;
	code->in_kernel = true;
	code->base = base;
	if (!(session->config.flags & PROFCTL_VERBOSE) ||
	    (kind == PROFCTL_MODULE_KERNEL_JIT && name))
		code->info.bucket = 0;
	return code;
}

static void add_module_text(struct profctl_session *session, struct module *mod, bool init)
{
	unsigned long base, length = profctl_module_text(mod, init, &base);
	struct profctl_codes *codes = &session->codes;
	struct profctl_code *code;

	if (!length || find_module_text(codes, base))
		return;
	code = profctl_kernel_create_text(session, PROFCTL_MODULE_KMOD, mod->name, base);
	if (IS_ERR(code)) {
		WRITE_ONCE(codes->kernel_text_missing, true);
		return;
	}
	code->info.length = length;
	if (init)
		code->info.flags |= PROFCTL_MODULE_INIT_TEXT;
	latch_tree_insert(&code->latch, &codes->by_address, &text_order);
}

static size_t kept_size(const char *name)
{
	return ALIGN(sizeof(struct kept_symbol) + strlen(name) + 1,
		     __alignof__(struct kept_symbol));
}

/* Writes the functions of @code to @to, if that is not NULL, and returns their size. */
static size_t list_symbols(const struct profctl_code *code, struct module *mod, void *to)
{
	/* Only the thread that is running the module's notifiers would change it. */
	const struct mod_kallsyms *table = rcu_dereference_protected(mod->kallsyms, true);
	size_t size = 0;

	for (const Elf_Sym *sym = table->symtab; sym < table->symtab + table->num_symtab; sym++) {
		const char *name = table->strtab + sym->st_name;
		unsigned long offset = sym->st_value - code->base;

		if (offset >= code->info.length || !(u32)sym->st_size || !*name)
			continue;
		if (to) {
			struct kept_symbol *kept = to + size;

			kept->offset = offset;
			kept->length = sym->st_size;
			memcpy(kept->name, name, strlen(name));
		}
		size += kept_size(name);
	}
	return size + sizeof(struct kept_symbol);
}

static void keep_symbols(struct profctl_session *session, struct profctl_code *code,
			 struct module *mod)
{
	size_t size = list_symbols(code, mod, NULL);
	void *symbols = profctl_budget_alloc(&session->budget, size);

	if (IS_ERR(symbols))
		return;
	list_symbols(code, mod, symbols);
	code->symbols = symbols;
	code->symbols_size = size;
}

/* Other code may be given these addresses as soon as the notifier returns. */
static void remove_module_text(struct profctl_session *session, struct module *mod, bool init)
{
	unsigned long base, length = profctl_module_text(mod, init, &base);
	struct profctl_code *code = length ? find_module_text(&session->codes, base) : NULL;

	if (!code)
		return;
	latch_tree_erase(&code->latch, &session->codes.by_address, &text_order);
	synchronize_rcu_expedited();

	if (!profctl_code_last_seen(code)) {
		profctl_code_forget(session, code);
		profctl_code_free(session, code);
		return;
	}
	code->info.flags |= PROFCTL_MODULE_UNLOADED;
	if (code->info.bucket)
		keep_symbols(session, code, mod);
}

static int module_event(struct notifier_block *block, unsigned long state, void *mod)
{
	struct profctl_session *session = container_of(block, struct profctl_session,
						       codes.module_notifier);

	mutex_lock(&session->codes.lock);
	/* One that was on its way in when the session began is first heard of when it is live. */
	if (state == MODULE_STATE_GOING)
		remove_module_text(session, mod, false);
	else
		add_module_text(session, mod, false);
	if (state == MODULE_STATE_COMING)
		add_module_text(session, mod, true);
	else
		remove_module_text(session, mod, true);
	mutex_unlock(&session->codes.lock);
	return NOTIFY_OK;
}

/*
 * The list of modules is private, but each has its directory in /sys/module. A live one keeps its
 * place there while the list is unlocked, since it cannot get past module_event() to leave.
 */
static void add_loaded_modules(struct profctl_session *session)
{
	struct kset *directories = THIS_MODULE->mkobj.kobj.kset;
	struct kobject *directory;

	lockdep_assert_held(&session->codes.lock);

	spin_lock(&directories->list_lock);
	list_for_each_entry(directory, &directories->list, entry) {
		struct module *mod = container_of(directory, struct module_kobject, kobj)->mod;

		if (!mod || READ_ONCE(mod->state) != MODULE_STATE_LIVE)
			continue;
		spin_unlock(&directories->list_lock);
		add_module_text(session, mod, false);
		spin_lock(&directories->list_lock);
	}
	spin_unlock(&directories->list_lock);
}

int profctl_kernel_follow(struct profctl_session *session)
{
	struct profctl_codes *codes = &session->codes;
	int err;

	mutex_lock(&codes->lock);
	codes->kernel = profctl_kernel_create_text(session, PROFCTL_MODULE_KERNEL, "", image_start);
	codes->kernel_jit = profctl_kernel_create_text(session, PROFCTL_MODULE_KERNEL_JIT, "", 0);
	mutex_unlock(&codes->lock);
	err = PTR_ERR_OR_ZERO(codes->kernel) ?: PTR_ERR_OR_ZERO(codes->kernel_jit);
	if (err || !session->owner.perfmon)
		return err;

	codes->module_notifier.notifier_call = module_event;
	err = register_module_notifier(&codes->module_notifier);
	if (err)
		return err;
	mutex_lock(&codes->lock);
	add_loaded_modules(session);
	mutex_unlock(&codes->lock);
	profctl_jit_renew_blanks(session);
	return 0;
}

void profctl_kernel_unfollow(struct profctl_session *session)
{
	if (session->codes.module_notifier.notifier_call)
		unregister_module_notifier(&session->codes.module_notifier);
}

static int find_kept_symbol(const struct profctl_code *code, struct profctl_symbol *symbol)
{
	const struct kept_symbol *kept;

	for (kept = code->symbols; kept && kept->length;
	     kept = (void *)kept + kept_size(kept->name)) {
		if (symbol->offset - kept->offset >= kept->length)
			continue;
		symbol->offset = kept->offset;
		symbol->length = kept->length;
		strscpy_pad(symbol->name, kept->name, sizeof(symbol->name));
		return 0;
	}
	return -ENODATA;
}

static int find_symbol_in(const struct profctl_code *code, struct profctl_symbol *symbol)
{
	bool image = code->info.kind == PROFCTL_MODULE_KERNEL;
	unsigned long offset, length;
	char name[KSYM_SYMBOL_LEN];

	if (code->info.flags & PROFCTL_MODULE_UNLOADED)
		return find_kept_symbol(code, symbol);
	if (symbol->offset >= (image ? image_end - image_start : code->info.length) ||
	    !profctl_kernel_look_up(code->base + symbol->offset, name, &offset, &length) ||
	    offset > symbol->offset)
		return -ENODATA;
	symbol->offset -= offset;
	symbol->length = length;
	strscpy_pad(symbol->name, name, sizeof(symbol->name));
	return 0;
}

/* The lock keeps a kernel module at its address during the lookup. */
int profctl_kernel_symbol(struct profctl_session *session, struct profctl_symbol *symbol)
{
	const struct profctl_code *code;
	int err = -ENXIO;

	mutex_lock(&session->codes.lock);
	code = xa_load(&session->codes.by_id, symbol->module);
	if (code &&
	    (code->info.kind == PROFCTL_MODULE_KERNEL || code->info.kind == PROFCTL_MODULE_KMOD))
		err = find_symbol_in(code, symbol);
	mutex_unlock(&session->codes.lock);
	return err;
}
