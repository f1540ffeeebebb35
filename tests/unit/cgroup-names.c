// SPDX-License-Identifier: MIT
#include "lib/unit.h"
#include "target/cgroup_names.h"

#define SHORT "0123456789ab"
#define ID SHORT "cdef0123456789abcdef0123456789abcdef0123456789abcdef"
#define POD "pod0f1e2d3c_4b5a_6978_8796_a5b4c3d2e1f0"

static void paths_name_containers_and_units(void **state)
{
	static const struct {
		const char *path, *container, *unit;
	} cases[] = {
		{ "", "", "" },
		{ "/", "", "" },
		{ "/system.slice", "", "" },
		{ "/system.slice/nginx.service", "", "nginx.service" },
		{ "/system.slice/shop.service/worker", "", "shop.service" },
		{ "/user.slice/user@1.service/app.slice/a.scope", "", "a.scope" },
		{ "/../../system.slice/cron.service", "", "cron.service" },
		{ "/docker/" ID, SHORT, "" },
		{ "/system.slice/docker-" ID ".scope", SHORT, "" },
		{ "/system.slice/docker-" ID "0.scope", "", "docker-" ID "0.scope" },
		{ "/user.slice/user@1.service/user.slice/libpod-" ID ".scope/container", SHORT,
		  "" },
		{ "/machine.slice/libpod-conmon-" ID ".scope", "", "libpod-conmon-" ID ".scope" },
		{ "/kubepods.slice/kubepods-" POD ".slice/cri-containerd-" ID ".scope", SHORT, "" },
		{ "/kubepods/burstable/" POD "/crio-" ID, SHORT, "" },
		{ "/lxc.payload.web/system.slice/nginx.service", "web", "nginx.service" },
		{ "/machine.slice/machine-my\\x2dbox.scope/payload", "my-box", "" },
		{ "/machine.slice/systemd-nspawn@box.service/payload/init.scope", "box",
		  "init.scope" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		g_autofree char *container = cgroup_container(cases[i].path);
		g_autofree char *unit = cgroup_unit(cases[i].path);

		assert_string_equal(container ?: "", cases[i].container);
		assert_string_equal(unit ?: "", cases[i].unit);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(paths_name_containers_and_units) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
