# shellcheck shell=bash
# Shared by the scripts, which source it from the root of the checkout. Written for macOS's bash 3.2.

say() { printf '==> %s\n' "$*" >&2; }
fail() { say "$@" && exit 2; }

have() {
  local program
  for program in "$@"; do
    command -v "$program" >/dev/null && return
  done
  return 1
}

as_root() {
  if [ "$(id -u)" = 0 ]; then
    say "Running: $*" && "$@"
  else
    have sudo && say "Running: sudo $*" && sudo "$@"
  fi
}

# system_install DEBIAN_NAME OTHER_NAME: the package's name on Debian and Ubuntu, and elsewhere.
system_install() {
  if have apt-get; then
    as_root apt-get update -qq || true # one broken source need not stop the install
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends \
      -o DPkg::Lock::Timeout=600 "$1" >/dev/null # another install may be under way
  elif have dnf; then
    as_root dnf install -qy "$2"
  elif have apk; then
    as_root apk add -q "$2"
  elif have pacman; then
    as_root pacman -S --noconfirm --needed "$2"
  elif have brew; then
    say "Running: brew install $2" && brew install "$2"
  else
    return 1
  fi
}
