# shellcheck shell=bash
# The steps that installer/quickstart, the test scripts and .ci/run share. Source it from the checkout's root.
# Each step does only what is left to do, so a second run is quick and an interrupted one carries on.

say() { printf '\n== %s\n' "$*"; }

die() {
    printf '%s\n' "$*" >&2
    exit 1
}

# The packages of the named sections of packages.txt.
packages_of() {
    awk -v wanted=" $* " '/^\[/ { on = index(wanted, " " substr($1, 2, length($1) - 2) " "); next }
                          on && /^[a-z0-9]/ { print $1 }' installer/packages.txt
}

is_installed() {
    # Node.js often comes from elsewhere, with its own npm, which Debian's would conflict with.
    case $1 in
    nodejs) command -v node >/dev/null ;;
    npm) command -v npm >/dev/null ;;
    *) [[ $(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null) == installed* ]] ;;
    esac
}

system_is() { grep -qsxE "ID=\"?$1\"?" /etc/os-release; }

# Nobody has tried this list, so the command is left to the reader, who can correct a name.
check_fedora_packages() {
    [[ $* == "build run" ]] || die "The tests need Debian or Ubuntu. Try \`glovebox doctor --selftest\`."
    local package missing=()
    while read -r package; do
        rpm -q --quiet --whatprovides "$package" || missing+=("$package")
    done < <(grep '^[a-zA-Z0-9]' installer/packages-fedora.txt)
    ((${#missing[@]} == 0)) || die "Glovebox is untested on Fedora. Run this, then try again:
sudo dnf install ${missing[*]}
If a package has another name by now, correct it in installer/packages-fedora.txt."
}

install_packages() {
    if system_is fedora; then
        check_fedora_packages "$@"
        return
    fi
    command -v apt-get >/dev/null || die "This script knows Debian, Ubuntu and Fedora. For other systems, see docs/getting-started.md."
    local package missing=() as_root=(env DEBIAN_FRONTEND=noninteractive)
    # sudo would drop these.
    as_root+=(${http_proxy:+"http_proxy=$http_proxy"} ${https_proxy:+"https_proxy=$https_proxy"} ${no_proxy:+"no_proxy=$no_proxy"})
    for package in $(packages_of "$@"); do
        is_installed "$package" || missing+=("$package")
    done
    ((${#missing[@]})) || return 0

    say "Installing these packages"
    printf '%s ' "${missing[@]}" | fold -s -w 100
    echo
    if ((EUID != 0)); then
        command -v sudo >/dev/null ||
            die "There is no sudo. As root, run this, then try again: apt-get install --no-install-recommends ${missing[*]}"
        echo "That is the only step that uses sudo."
        as_root=(sudo "${as_root[@]}")
    fi
    if [[ " ${missing[*]} " == *" openssh-server "* ]]; then
        echo "The tests start their own sshd, on loopback. The system's stays off until you remove /etc/ssh/sshd_not_to_be_run."
        "${as_root[@]}" install -D -m 644 /dev/null /etc/ssh/sshd_not_to_be_run
    fi
    for package in munge nginx slurmctld slurmd squid; do
        [[ " ${missing[*]} " == *" $package "* ]] || continue
        echo "The tests start their own $package, on loopback. The system's stays off until \`systemctl unmask $package\`."
        "${as_root[@]}" mkdir -p /etc/systemd/system
        "${as_root[@]}" ln -sf /dev/null "/etc/systemd/system/$package.service"
    done
    local apt=("${as_root[@]}" apt-get -q -y -o DPkg::Lock::Timeout=300)
    # This finishes an interrupted installation. It fails while apt is busy elsewhere, which the next lines wait for.
    "${as_root[@]}" dpkg --configure -a || true
    "${apt[@]}" update || echo "Some package lists could not be updated; trying with those at hand."
    "${apt[@]}" install --no-install-recommends "${missing[@]}"
}

# The argument is with-tests or without-tests.
configure_glovebox() {
    if [[ ! -f build/build.ninja ]]; then
        local options=()
        # Where the build is not tested, a new warning must not stop it.
        system_is debian || options+=(-DCMAKE_COMPILE_WARNING_AS_ERROR=OFF)
        if system_is fedora; then
            installer/static-libraries build/static-libraries
            options+=(-DCMAKE_CXX_COMPILER=clang++ "-DGLOVEBOX_STATIC_LIBRARIES=$PWD/build/static-libraries")
        fi
        cmake --preset default --fresh --log-level=WARNING "${options[@]}"
    fi
    if [[ $1 == with-tests ]] && ! grep -qx GLOVEBOX_TESTS:BOOL=ON build/CMakeCache.txt; then
        cmake -B build --log-level=WARNING -DGLOVEBOX_TESTS=ON
    fi
}

build_glovebox() {
    say "Building"
    configure_glovebox "$1"
    cmake --build build --parallel "$(nproc)"
}

check_machine() {
    local report
    report=$(build/bin/glovebox doctor) || die "$report"
}

build_images() {
    say "Building the guest images: $*"
    check_machine
    build/bin/glovebox template build "$@"
}

# The real notification server, for the tests. Debian 12 has none, so this fails without micromamba.
install_ntfy() {
    [[ ! -x build/ntfy/bin/ntfy ]] && ! command -v ntfy >/dev/null || return 0
    command -v micromamba >/dev/null || return 1
    say "Installing ntfy from conda-forge"
    micromamba create --quiet --yes --prefix "$PWD/build/ntfy" --channel conda-forge 'ntfy>=2.21,<3' ||
        die "micromamba could not install ntfy."
}

install_node_packages() {
    local folder
    for folder in "$@"; do
        if [[ ! $folder/node_modules/.package-lock.json -nt $folder/package-lock.json ]]; then
            say "Installing the npm packages of $folder"
            (cd "$folder" && npm ci --ignore-scripts --no-audit --no-fund)
        fi
    done
}
