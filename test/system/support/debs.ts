/**
 * Shell functions for packages of our own. `deb NAME VERSION [CONTROL LINE]` builds one, with /etc/NAME.conf in it, into
 * /srv/repo, and `index` makes that folder a repository.
 */
export const DEBS = `
deb() {
  local tree=$(mktemp -d)
  chmod 755 $tree
  mkdir -p $tree/DEBIAN $tree/etc /srv/repo
  echo "$2" > "$tree/etc/$1.conf"
  echo "/etc/$1.conf" > $tree/DEBIAN/conffiles
  printf '%s\\n' "Package: $1" "Version: $2" 'Architecture: all' 'Maintainer: tests' 'Description: for tests' "\${@:3}" \\
    > $tree/DEBIAN/control
  dpkg-deb -Znone --build $tree "/srv/repo/$1_\${2#*:}.deb"
}
index() (
  cd /srv/repo
  for deb in *.deb; do
    dpkg-deb --field $deb
    printf 'Filename: ./%s\\nSize: %s\\nSHA256: %s\\n\\n' $deb $(stat -c %s $deb) $(sha256sum < $deb | cut -c-64)
  done > Packages
)
`;

export const OWN_REPOSITORY = 'deb [trusted=yes] file:/srv/repo ./';
