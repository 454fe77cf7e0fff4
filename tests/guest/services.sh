# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=dash
# Debian's services under systemd-init. /manual holds what pti-exempt(8) prints.

units=/etc/systemd/system
version=$(ls /usr/lib/postgresql)
services="redis-server postgresql nginx haproxy memcached"

# add_user NAME ID DIRECTORY...: the first directory is its home.
add_user() {
	local name="$1"

	echo "$name:x:$2:$2::$3:/bin/sh" >>/etc/passwd
	echo "$name:x:$2:" >>/etc/group
	shift 2
	mkdir -p "$@" && chown -R "$name:$name" "$@"
}

# What the packages' maintainer scripts would do, and a page for the web servers
install_services() {
	add_user redis 101 /var/lib/redis /var/log/redis /etc/redis
	add_user postgres 102 /var/lib/postgresql /var/log/postgresql /run/postgresql
	add_user haproxy 103 /var/lib/haproxy /run/haproxy
	add_user memcache 104 /run/memcached
	add_user www-data 33 /var/www
	cp /usr/share/memcached/memcached.conf.default /etc/memcached.conf
	echo 'server { listen 127.0.0.1:80; return 200 "served\n"; }' >/etc/nginx/conf.d/test.conf
	printf '%s\n' 'frontend test' '  bind 127.0.0.1:81' \
		'  http-request return content-type text/plain string served' >>/etc/haproxy/haproxy.cfg
	SYSTEMCTL_SKIP_SYSV=1 systemctl -q --no-reload enable redis-server &&
		TZ=UTC pg_createcluster --locale C "$version" main -- --no-sync
}

unit() {
	if [ "$1" = postgresql ]; then echo "postgresql@$version-main"; else echo "$1"; fi
}

main_pid() {
	systemctl show -P MainPID "$(unit "$1")"
}

await() {
	local tries=100

	until "$@" >/dev/null 2>&1; do
		[ $((tries -= 1)) != 0 ] || return
		sleep 1
	done
}

answers() {
	case $1 in
	redis-server) redis-cli ping ;;
	postgresql) su postgres -c "/usr/lib/postgresql/$version/bin/pg_isready" ;;
	nginx) wget -q -O - http://127.0.0.1:80 ;;
	haproxy) wget -q -O - http://127.0.0.1:81 ;;
	memcached) printf 'version\r\nquit\r\n' | nc 127.0.0.1 11211 | grep VERSION ;;
	esac
}

# state SERVICE: once it answers, what the kernel says of each process, without our commands.
state() {
	local pid

	await answers "$1" || { journalctl -q -n 20 -u "$(unit "$1")"; return 1; }
	for pid in $(busybox pidof "${1%ql}"); do
		grep PTI_exempt "/proc/$pid/arch_status" || [ ! -e "/proc/$pid" ] || echo isolated
	done 2>/dev/null
}

restart() {
	systemctl restart "$(unit "$1")"
	state "$1"
}

haproxy_loads() {
	journalctl -q "_PID=$(main_pid haproxy)" | grep -c 'Loading success'
}

haproxy_loaded_over() {
	[ "$(haproxy_loads)" -gt "$1" ]
}

# haproxy executes itself after systemctl has returned, and ignores a reload meanwhile.
reload() {
	local loads

	if [ "$1" = haproxy ]; then
		await haproxy_loaded_over 0 && loads=$(haproxy_loads) &&
			systemctl reload haproxy && await haproxy_loaded_over "$loads"
	else
		systemctl reload "$(unit "$1")"
	fi && state "$1"
}

sandbox() {
	local proc

	proc=/proc/$(main_pid "$1")
	grep -E '^([UG]id|Cap|NoNewPrivs|Seccomp)' "$proc/status" && cat "$proc/uid_map" &&
		cut -d ' ' -f 5,6 "$proc/mountinfo" | sort
}

runs_file() {
	[ "/proc/$(main_pid "$1")/exe" -ef "$2" ]
}

# upgrade SERVICE: replace its program, and have it take the new one as its package would.
upgrade() {
	local old program

	old=$(main_pid "$1")
	program=$(readlink "/proc/$old/exe")
	cp "$program" "$program.new" && mv "$program.new" "$program" || return
	case $1 in
	nginx)
		kill -USR2 "$old" && await test -s /run/nginx.pid.oldbin -a -s /run/nginx.pid &&
			kill -QUIT "$old"
		;;
	haproxy) reload haproxy ;;
	*) systemctl restart "$(unit "$1")" ;;
	esac && await runs_file "$1" "$program" && state "$1"
}

# service_unit NAME LINE...
service_unit() {
	local file="$units/$1.service"

	shift
	printf '%s\n' '[Service]' "$@" >"$file"
}

journal() {
	journalctl --sync && journalctl -q -o cat -u "$1"
}

# The drop-ins that release 1.2 had users write
hand_made() {
	case $1 in
	redis-server)
		printf '%s\n' '[Service]' ExecStart= "ExecStart=/usr/bin/pti-exempt /usr/bin/redis-server \
			/etc/redis/redis.conf --supervised systemd --daemonize no" \
			ExecPaths=/usr/bin/pti-exempt AmbientCapabilities=CAP_SYS_RAWIO \
			CapabilityBoundingSet=CAP_SYS_RAWIO PrivateUsers=no PrivateDevices=no \
			DevicePolicy=closed
		;;
	postgresql)
		printf '%s\n' '[Service]' ExecStart= "ExecStart=-/usr/bin/pti-exempt --inherit \
			/usr/bin/pg_ctlcluster --skip-systemctl-redirect %i start"
		;;
	esac | install -D -m 644 /dev/stdin "$units/$(unit "$1").service.d/pti-exempt.conf"
}

# Each of the manual's lines, on this release of Debian
follow() {
	sed "s/^sudo //; s/15-main/$version-main/" "/manual/$1" | sh -e
}

make_image() {
	local applet

	mkdir -p /srv/image/bin && cp /bin/busybox /srv/image/bin
	for applet in sh cat sleep; do ln -s busybox /srv/image/bin/$applet; done
	printf '%s\n' '[storage]' 'driver = "vfs"' 'runroot = "/run/containers/storage"' \
		'graphroot = "/var/lib/containers/storage"' >/etc/containers/storage.conf
}

start_podman() {
	sed 's|IMAGE|--network=none --rootfs /srv/image sleep 9999|' /manual/podman >$units/box.service
	pti-exempt --service box && systemctl restart box || ! journal box
}

# Its own output goes to a file, which /proc/1/fd/1 then stands for.
start_crun() {
	follow slice && mkdir /srv/bundle && cd /srv/bundle && crun spec || return
	sed -i 's|"rootfs"|"/srv/image"|; s|"terminal": true|"terminal": false|
		s|^\s*"sh"$|"sleep", "9999"|; s|"linux": {|&"cgroupsPath": "/exempt.slice/box",|' config.json
	crun run --detach plain >/tmp/crun.out 2>&1 || ! cat /tmp/crun.out
}

inside='echo first $(cat /proc/1/arch_status); echo later $(cat /proc/self/arch_status)
	cat /proc/1/status; echo hello >/proc/1/fd/1'

on_our_kernel() {
	local service

	step install install_services
	for service in $services; do
		step "$service before" restart "$service"
		step "$service sandbox before" sandbox "$service"
	done
	step audit-before pti-audit --expect exempt_service=redis
	step exempt follow services
	for service in $services; do
		step "$service exempt" state "$service"
		step "$service sandbox" sandbox "$service"
		case $service in
		postgresql | nginx | haproxy) step "$service reload" reload "$service" ;;
		esac
		step "$service upgrade" upgrade "$service"
	done
	step "nginx restart" restart nginx
	step "haproxy restart" restart haproxy
	step list pti-exempt --list
	step audit su nobody -c 'pti-audit -e exempt_service=redis -e exempt_service=postgresql@ \
		-e exempt_service=nginx -e exempt_service=haproxy -e exempt_service=memcached.service'

	step lua redis-cli eval 'return 42' 0
	cat /manual/redis.conf >>/etc/redis/redis.conf
	step "redis-server restart" restart redis-server
	step no-lua sh -c 'for call in "eval return 0" "eval_ro return 0" "evalsha x 0" \
		"evalsha_ro x 0" "fcall f 0" "fcall_ro f 0" "function list" "script load return"; do
		redis-cli $call; done'

	step undo pti-exempt --service redis "$(unit postgresql)" haproxy --undo
	step "haproxy undone" restart haproxy
	for service in redis-server postgresql; do hand_made $service; done
	systemctl daemon-reload
	for service in redis-server postgresql; do step "$service hand-made" restart $service; done
	step hand-made-sandbox sandbox redis-server
	step hand-made-journal journal redis-server

	# Root's service gets a filter without no_new_privs.
	for service in reboot capset; do
		service_unit no-$service Type=oneshot AmbientCapabilities=CAP_SYS_RAWIO \
			"SystemCallFilter=~$service" StandardOutput=file:/tmp/no-$service \
			'ExecStart=/usr/bin/pti-exempt cat /proc/self/status /proc/self/arch_status'
		step no-$service sh -c "systemctl start no-$service && cat /tmp/no-$service"
	done

	make_image
	step podman start_podman
	step "podman inside" podman exec box sh -c "$inside"
	step "podman output" podman logs box
	step crun start_crun
	step "crun inside" crun exec plain sh -c "$inside"
	step "crun output" cat /tmp/crun.out
	step containers pti-audit -e exempt_service=box -e exempt_service=exempt.slice
}

# Settings through which the user redis could have root load code, and harmless ones like them
try_environments() {
	local name setting

	mkdir /etc/app
	echo A=1 >/etc/app/plain
	echo '# LD_PRELOAD=/opt/redis/old.so' >>/etc/app/plain
	echo 'LD_LIBRARY_PATH="/usr/lib:/opt/redis"' >/etc/app/loads
	printf '%s\n' "LD_PRELOAD=\\" /opt/redis/my.so >/etc/app/split
	install -d -o redis /etc/app/dir /opt/redis
	mkdir -p /var/cache && mv /var/cache /opt && ln -s /opt/cache /var/cache
	for name in lib cache log; do install -D -m 644 /dev/null /var/$name/app/env; done
	ln -s ../../usr/lib /etc/app/lib
	ln -s /dev/log /opt/redis/log
	echo LD_LIBRARY_PATH=/lib/app >/etc/app/own
	install -D -o redis /dev/null /opt/tools/bin/pti-exempt
	for name in deep/usr/plugins/x.so config/etc/ld.so.preload 'lib[1]/libc.so.6'; do
		install -D -o redis /dev/null "/opt/$name"
	done
	install -D -o redis /dev/null /opt/lib/libpcre2-8.so.0
	mkdir $units/env-instance@a.service.d
	printf '%s\n' '[Service]' EnvironmentFile=/etc/app/one.env \
		>$units/env-instance@a.service.d/own.conf
	install -o redis /dev/null /etc/app/one.env
	ln -s ../../opt/redis/env /etc/app/link
	printf '%s\n' 'LD_PRELOAD="libm.so.6 ' ' /opt/redis/my.so"' >/etc/app/quoted
	printf 'LD_PRELOAD=/opt/redis/\303\205.so\n' >/etc/app/letter
	install -D -o redis /dev/null /opt/tree/usr/lib/x86_64-linux-gnu/libc.so.6
	install -D /dev/null /opt/sound/usr/lib/x86_64-linux-gnu/libc.so.6
	for name in certs/tls newer/glibc-hwcaps/x86-64-v2 versions.v/ext_1; do
		install -d -o redis /opt/$name
	done
	for name in cpu/tls/haswell/x86_64/libc.so.6 charsets/gconv-modules; do
		install -D -o redis /dev/null /opt/$name
	done
	grep -q ^staff: /etc/group || echo staff:x:50: >>/etc/group
	install -d -m 775 -g staff /opt/staff /usr/local/staff
	while read -r name setting; do
		service_unit "env-$name" ExecStart=/bin/true "$(echo "$setting" | sed 's/ + /\n/')"
		step "env-$name" pti-exempt --service "env-$name"
	done <<-'END'
		file EnvironmentFile=-/etc/app/one.env
		template@ EnvironmentFile=/etc/app/%i.env
		link EnvironmentFile=-/etc/app/link
		later EnvironmentFile=-/opt/app/env
		state EnvironmentFile=/var/lib/app/env
		cache EnvironmentFile=/var/cache/app/env
		log EnvironmentFile=/var/log/app/env
		runtime EnvironmentFile=-/var/run/app/env
		loads EnvironmentFile=/etc/app/loads
		preload Environment="A=b c" "LD_PRELOAD=libm.so.6 /opt/redis/my.so"
		here Environment=LD_LIBRARY_PATH=/usr/lib:
		split EnvironmentFile=/etc/app/split
		parent@ EnvironmentFile=-/etc/app/%i/env
		instance@ Nice=1
		library Environment=LD_LIBRARY_PATH=/opt/lib
		mount BindReadOnlyPaths=/opt/redis:/usr/lib
		quoted EnvironmentFile=/etc/app/quoted
		letter EnvironmentFile=/etc/app/letter
		each@ Environment=LD_LIBRARY_PATH=/etc/app/%i
		apostrophe BindPaths="/srv/o'neil:/mnt" /opt/redis:/usr/lib
		loader BindReadOnlyPaths=/opt/redis/ld.so:/lib64/ld-linux-x86-64.so.2
		tree ExtensionDirectories=/opt/tree
		staff Environment=LD_LIBRARY_PATH=/opt/staff
		above Environment=LD_LIBRARY_PATH=/usr/app/usr/plugins + BindPaths=/opt/deep:/usr/app
		missing EnvironmentFile=/etc/app/own + BindPaths=/opt/redis:/usr/lib/app
		linked BindPaths=/opt/redis:/etc/app/lib
		movable BindPaths=/opt/redis:/etc/app/dir/data
		nested BindPaths=/opt/redis:/srv /opt/redis:/srv/data
		over@ BindPaths=/opt/redis:/usr/%i
		command BindPaths=/opt/tools:/usr
		config ExtensionDirectories=/opt/config
		single BindReadOnlyPaths=/opt/redis/my.so:/usr/local/lib/libpcre2-8.so.0
		bracket BindPaths=/opt/lib[1]:/usr/lib
		second BindPaths=/opt/sound/usr/lib:/usr/lib /opt/redis:/usr/app
		special BindPaths=/dev/log:/etc/app/dir/log /dev/null:/etc/app/dir/null
		socket BindPaths=/opt/redis/log:/etc/app/dir/log
		apart BindPaths=/opt/redis:/srv /opt/redis:/mnt /opt/sound:/etc/app/dir/data
		certs Environment=LD_LIBRARY_PATH=/opt/certs
		newer BindPaths=/opt/newer:/usr/lib/x86_64-linux-gnu
		cpu Environment=LD_LIBRARY_PATH=/opt/cpu
		charsets Environment=GCONV_PATH=/opt/charsets
		versions ExtensionDirectories=/opt/versions.v
		version ExtensionImages=/usr/app.v/app___.raw
		detour Environment=LD_LIBRARY_PATH=/etc/none/../../opt/redis
		unloaded@ WorkingDirectory=%I
		sound ExtensionDirectories=/opt/sound
		local Environment=LD_LIBRARY_PATH=/usr/local/staff
		data BindPaths=/opt/redis:/srv
		plain EnvironmentFile=/etc/app/plain
		absent EnvironmentFile=-/etc/sysconfig/app
		system Environment=LD_PRELOAD=libm.so.6 LD_LIBRARY_PATH=/lib
	END
	echo EnvironmentFile=/etc/app/one.env >>$units/env-plain.service
	step env-changed pti-exempt --service env-plain
}

# A library that the whole machine preloads
try_preloaded() {
	install -D /lib/x86_64-linux-gnu/libm.so.6 /opt/agent/own/agent.so
	install -D -o redis /dev/null /opt/agents/own/agent.so
	echo /opt/agent/own/agent.so >/etc/ld.so.preload
	service_unit preloaded ExecStart=/bin/true BindPaths=/opt/agents:/opt/agent
	step preloaded pti-exempt --service preloaded
	rm /etc/ld.so.preload
}

# Links and files that would lead the check on for ever
try_endless() {
	local name

	ln -s "loop$(printf '/x%.0s' $(seq 1000))" /opt/redis/loop
	echo "LD_LIBRARY_PATH=$(seq -s / 100000 | sed 's|^|/|')" >/opt/redis/long
	service_unit loop ExecStart=/bin/true BindPaths=/opt/redis:/opt/redis/loop
	service_unit long ExecStart=/bin/true EnvironmentFile=/opt/redis/long
	for name in $(seq 20); do ln -s loop "/opt/redis/$name.env"; done
	service_unit loops ExecStart=/bin/true 'EnvironmentFile=/opt/redis/*.env'
	ln -s "$(printf './%.0s' $(seq 1100))../usr/lib" /opt/far
	service_unit far ExecStart=/bin/true BindPaths=/opt/redis:/opt/far
	for name in loop long loops far; do
		step $name sh -c "ulimit -v 200000 && pti-exempt --service $name"
	done
}

on_debians_kernel() {
	local service copy='/opt/100% my tools/pti-exempt'

	step install install_services
	step exempt follow services
	for service in $services; do
		step "$service state" state "$service"
		step "$service journal" journal "$(unit "$service")"
	done
	step list pti-exempt --list
	step umbrella pti-exempt --service postgresql

	install -D /usr/bin/pti-exempt "$copy"
	service_unit quiet@ Type=oneshot ExecStart=/bin/true StandardOutput=null StandardError=null
	step copy "$copy" --service quiet@
	install -D -o redis /dev/null '/opt/other/100% my tools/pti-exempt'
	service_unit copied ExecStart=/bin/true BindPaths=/opt/other:/opt
	step copied "$copy" --service copied
	step quiet systemctl start 'quiet@a\x20b'
	step quiet-journal journal 'quiet@a\x20b'

	service_unit delegated ExecStart=/bin/true Delegate=yes User=nobody
	service_unit rooted ExecStart=/bin/true RootDirectory=/mnt
	service_unit reset ExecStart=/bin/true
	mkdir $units/reset.service.d
	printf '%s\n' '[Service]' ExecStartPre= >$units/reset.service.d/zz.conf
	for service in delegated rooted reset; do step $service pti-exempt --service $service; done
	echo RootDirectoryStartOnly=yes >>$units/rooted.service
	systemctl daemon-reload
	step start-only pti-exempt --service rooted
	systemctl restart rooted
	step start-only-journal journal rooted

	try_environments
	try_preloaded
	try_endless
	install -D /usr/bin/pti-exempt /opt/shared/pti-exempt
	setfacl -m u:redis:rwx /opt/shared
	step acl /opt/shared/pti-exempt --service nginx

	step remove rm /usr/bin/pti-exempt
	for service in redis-server memcached; do step "$service removed" restart $service; done
	step list-removed "$copy" --list
}
