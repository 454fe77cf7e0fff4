#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The command pti-exempt. The selftests' suites see it refused on boots without the option.
. "$(dirname "$0")/../lib/suite.sh"

script=$(cat <<'END'
self=/proc/self/arch_status
cd /tmp
mkdir lost found private
printf '%s\n' 'db:x:70:71::/var/db:/bin/sh' 'minus:x:4294967295:71::/:/bin/sh' >>/etc/passwd
printf '%s\n' 'db:x:71:' 'certs:x:72:db' >>/etc/group

# program FILE TEXT [MODE]
program() { printf "$2" >"$1" && chmod "${3:-755}" "$1"; }
look='read -r _ answer </proc/$$/arch_status; echo "script $answer"\n'
program script "#!/bin/sh\n$look"
program bare "$look"
program by-env "#!/usr/bin/env sh\n$look"
program dos '#!/bin/sh\r\necho ran\r\n'
program orphan '#!/no/shell\n'
program lost/tool 'echo ran\n' 644
program found/tool "#!/bin/sh\n$look"
program 'two words' "#!/bin/sh\n$look"
program found/-dash "#!/bin/sh\n$look"
program private/tool 'echo ran\n' 700
for kind in setuid setgid locking caps; do
	mkdir $kind && cp /bin/busybox $kind/sh && cp /usr/bin/pti-exempt $kind
done
chmod 4755 setuid/* && chmod 2755 setgid/* && chmod 2745 locking/*
setcap cap_lease=p caps/sh cap_sys_rawio=ep caps/pti-exempt
ln -s setuid/sh link
program by-setuid '#!/tmp/setuid/sh\necho ran\n'
program wrapper '#!/bin/sh\n# starts it\nset -e; X=1\nif true; then exec "cat" $0; fi\n'
program bare-wrapper 'cat $0\n'
program found/perl '#!/bin/true\n'
# Any binary that takes -V can stand in for the interpreter.
cp /usr/bin/pti-exempt found/perl5.36
program perl-wrapper '#!/tmp/found/perl -w\nexec "$server $options";\n'
program perl-server '#!/tmp/found/perl -w\n# For any system\nserve();\n'
for name in haproxy systemctl; do program found/$name "#!/bin/sh\n$look"; done
program by-script '#! /tmp/by-setuid -x\necho ran\n'
program marked "#!/bin/sh\n$look" 4755

step plain pti-exempt cat $self
step second pti-exempt env cat $self
step inherit pti-exempt --inherit env env cat $self
step words pti-exempt -- printf '[%s]' --user '' 'a  b' '$x' --
step options pti-exempt echo --help -i
step exit pti-exempt sh -c 'exit 42'
step same sh -c 'echo $$; X=kept exec pti-exempt -i sh -c "echo \$\$; echo \$X; cat <&5" 5<script'
for name in script bare 'two words'; do step "$name" pti-exempt "./$name"; done
step path env PATH=/nowhere:lost:found /usr/bin/pti-exempt tool
step dash env PATH=found /usr/bin/pti-exempt -- -dash
step no-path env -i /usr/bin/pti-exempt cat $self
step by-env pti-exempt ./by-env
step by-env-inherit pti-exempt -i ./by-env
step locking pti-exempt locking/sh script
for kind in setuid setgid caps; do
	step $kind pti-exempt --inherit $kind/sh -c 'echo ran'
done
for name in link by-setuid by-script marked; do step $name pti-exempt ./$name; done
step optional pti-exempt --optional cat $self
step optional-marked pti-exempt --optional ./marked
step optional-nobody su nobody -c "pti-exempt --optional cat $self"
step optional-user su nobody -c 'pti-exempt --optional --user db echo ran'

while read -r line; do
	eval "step 'warns: $line' pti-exempt $line" </dev/null
done </warned
step builtins pti-exempt sh -c 'echo $(( $$ + 1 )) >/dev/null 2>&1 # ; cat'
step perl-server pti-exempt ./perl-server
step wrapper-inherit pti-exempt -i ./wrapper

step missing pti-exempt no-such-program
step escape pti-exempt "$(printf '\033[2J')"
step empty pti-exempt ''
step orphan pti-exempt ./orphan
step dos pti-exempt ./dos
step mode env PATH=lost /usr/bin/pti-exempt tool
step directory pti-exempt /tmp
step private pti-exempt --user db private/tool

step user pti-exempt --user db cat $self /proc/self/status
step number pti-exempt --user=70 sh -c 'id -u; echo $HOME $USER $LOGNAME'
for name in ghost '' 12345 -1 ' 70' 4294967366 minus; do
	step "user '$name'" pti-exempt --user "$name" echo ran
done

# As systemd starts a service with AmbientCapabilities=CAP_SYS_RAWIO.
service='setpriv --reuid=70 --regid=71 --clear-groups --no-new-privs'
service="/usr/bin/$service --inh-caps=+sys_rawio --ambient-caps=+sys_rawio"
step service $service pti-exempt cat $self /proc/self/status
step service-user $service pti-exempt --user nobody echo ran
step nobody su nobody -c 'pti-exempt echo ran'
step bounded /usr/bin/setpriv --bounding-set=-sys_rawio pti-exempt echo ran
step namespace unshare -r pti-exempt echo ran
for kind in setuid caps; do
	step installed-$kind su nobody -c "/tmp/$kind/pti-exempt echo ran"
done
. /guest/exempt-cgroups.sh
END
)

warned=('taskset 1 true' 'timeout 9 true' 'busybox env true' ./wrapper ./bare-wrapper 'sh wrapper'
	'sh -ec "cd /; cat /dev/null"' sh ./perl-wrapper 'found/perl5.36 -V perl-wrapper' found/haproxy
	'-i found/systemctl')
printf '%s\n' "${warned[@]}" >"$SCRATCH/warned"

# busybox's setpriv cannot change the user, and it has no setcap.
need_packages util-linux libcap2-bin
tools=(--file /usr/bin/setpriv:/usr/bin/setpriv --file /sbin/setcap:/usr/bin/setcap)
for library in $(ldd /usr/bin/setpriv /sbin/setcap | grep -oP '\s\K/\S+' | sort -u); do
	tools+=(--file "$library:$library")
done

# refuses STEP STATUS REGEX
refuses() {
	verify "refuses: $1" gives "$1" "$2" "^pti-exempt: .*$3" '!^ran$'
}

boot guest "$script" --cpu Nehalem,+smep --smp 1 --no-module --append pti_exempt=on \
	"${tools[@]}" --file "$SCRATCH/warned:/warned" || finish
yes='^PTI_exempt:.yes$' no='^PTI_exempt:.no$' quiet='!^pti-exempt:'

verify "the command is exempt" gives plain 0 "$yes" "$quiet"
verify "what it executes is not" gives second 0 "$no"
verify "unless with --inherit" gives inherit 0 "$yes"
verify "arguments arrive as typed" gives words 0 '^\[--user\]\[\]\[a  b\]\[\$x\]\[--\]$'
verify "options after the command are its own" gives options 0 '^--help -i$'
verify "the status is the command's" gives exit 42
verify "it keeps the environment and open files" gives same 0 '^kept$' '^#!/bin/sh$'
verify "and the process ID" test "$(output same | head -n 2 | uniq | wc -l)" = 1
for name in script bare 'two words' locking path dash by-env-inherit; do
	verify "a script is exempt: $name" gives "$name" 0 '^script yes$' "$quiet"
done
verify "PATH has a default" gives no-path 0 "$yes"
verify "#!/usr/bin/env gets a warning" gives by-env 0 '^script no$' 'warning: .*only env is exempt'
for line in "${warned[@]}"; do
	verify "so does $line" gives "warns: $line" 0 '^pti-exempt: warning: .*isolated'
done
for name in builtins perl-server wrapper-inherit; do
	verify "what loses nothing gets none: $name" gives $name 0 "$quiet"
done

verify "--optional exempts where it can" gives optional 0 "$yes" "$quiet"
verify "or else warns, and runs isolated" gives optional-nobody 0 "$no" 'warning: .*CAP_SYS_RAWIO'
verify "a set-ID script too" gives optional-marked 0 '^script no$' 'warning: .*set-user-ID'
refuses optional-user 125 'cannot become db'

refuses marked 125 "'./marked' is set-user-ID"
refuses setuid 125 "'setuid/sh' is set-user-ID"
refuses setgid 125 "'setgid/sh' is set-group-ID"
refuses caps 125 "'caps/sh' has file capabilities"
refuses link 125 "'./link' is set-user-ID"
refuses by-setuid 125 "'/tmp/setuid/sh', the script's interpreter, is set-user-ID"
refuses by-script 125 "'/tmp/setuid/sh', the script's interpreter, is set-user-ID"

refuses missing 127 'no-such-program.*No such file'
refuses escape 127 "'.x1b.2J'"
refuses empty 127 'No such file'
refuses orphan 127 '/no/shell.*interpreter'
refuses dos 127 'DOS line ends'
for name in mode directory private; do
	refuses "$name" 126 'Permission denied'
done

powerless=('^CapPrm:.0+$' '^CapEff:.0+$' '^CapAmb:.0+$' '^CapInh:.0+$')
verify "--user sets every ID and leaves no capability" gives user 0 "$yes" '^Uid:(.70){4}$' \
	'^Gid:(.71){4}$' '^Groups:.71 72 ?$' "${powerless[@]}"
verify "it takes a number, and sets the environment" gives number 0 '^70$' '^/var/db db db$'
for name in ghost '' 12345 -1 ' 70' 4294967366 minus; do
	refuses "user '$name'" 125 "no user '$name'"
done

verify "a service is exempt without the capability that it was lent" gives service 0 "$yes" \
	'^NoNewPrivs:.1$' "${powerless[@]}"
refuses service-user 125 'cannot become nobody'
refuses nobody 125 'CAP_SYS_RAWIO is needed$'
refuses bounded 125 'bounding set'
refuses namespace 125 'user namespace'
refuses installed-setuid 125 'this command is set-user-ID'
refuses installed-caps 125 'this command has file capabilities'

verify "--cgroup marks, and states the price" gives mark 0 'can read all memory'
verify "a launcher there loses nothing" gives covered 0 "$yes" "$quiet"
verify "nor does a program that executes itself" gives reloaded 0 '^script yes$' "$quiet"
verify "self is quiet" gives self 0 '!.'
verify "and marks its own cgroup" gives self-marked 0 '^1$'
verify "a path from /proc will do" gives short 0 '/sys/fs/cgroup/a b are now'
verify "--undo unmarks" gives unmarked 0 "$no"
while IFS='|' read -r name why; do
	refuses "$name" 125 "$why"
done <<-'END'
	unmounted|cgroup v2 is not mounted
	version-1|cgroup of version 1
	root|it is the root cgroup
	occupied|already holds process [0-9]+ \(sleep\)
	delegated|delegated: .* /sys/fs/cgroup/given/cgroup.procs
	threaded|it is threaded
	unprivileged|that takes root
	no-capability|bounding set
	read-only|mounted read-only
	undo-below|stay exempt, as /sys/fs/cgroup/box is marked
	locked|locked down
	typo|there is no service wbe.service
	masked|off.service is masked
	umbrella|db.service runs nothing itself
	not-root|without sudo
	unsafe|others can.* change /tmp
	foreign|old.service.d/pti-exempt.conf is not what
	foreign-undo|old.service.d/pti-exempt.conf is not what
	comment-undo|db@.service.d/pti-exempt.conf is not what
	other-undo|db@.service.d/pti-exempt.conf is not what
	undo-instance|db@a.service stays exempt, through .*/db@.service.d/
END
verify "a refusal writes nothing, and keeps a foreign file" gives untouched 0 '^kept$' '!web'
verify "--service states the price and the next step" gives exempted 0 'can read all memory' \
	"^  systemctl restart web.service 'db@\\*.service' db@x.service " "$quiet"
verify "it reads names as systemctl does" diff <(output written) - <<-'END'
	644 db@.service.d/pti-exempt.conf
	644 db@a\x20b-c.service.d/pti-exempt.conf
	644 db@x.service.d/pti-exempt.conf
	644 php8.2-fpm.service.d/pti-exempt.conf
	644 web.service.d/pti-exempt.conf
END
verify "the drop-in has one directive" diff <(output drop-in | grep -v '^#') - <<-'END'
	[Service]
	ExecStartPre=-+/usr/bin/pti-exempt --cgroup self
END
verify "another copy puts its own path there" gives moved 0 \
	'^ExecStartPre=-\+"/opt/a 1%%/pti-exempt" --cgroup self$'
verify "--list shows units and cgroups" gives list 0 '^web.service +exempt \(1 process\)$' \
	'^db@a.service +isolated ' '^  Restart it' '^db@x.service +not running' \
	'^old.service +not running' '^/sys/fs/cgroup/box +partly exempt \(1 of 2 ' '!is gone'
verify "--undo removes the file and the mark" gives undone 0 '^0$' '!web.service.d$'
verify "it works twice, and without the unit" gives undone-again 0 '^There is no' '^Removed'
verify "on a boot that refuses, --service warns" gives service-locked 0 'warning: .*locked down'
finish
