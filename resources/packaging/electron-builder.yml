appId: app.gatehouse.desktop
artifactName: gatehouse-${version}-${os}-${arch}.${ext}
directories:
  buildResources: resources/packaging
files:
  - out
  - resources/icons
  - resources/marketplace
  - resources/sandbox
  - LICENSE
  # Sources and manuals, where only the built library is loaded.
  - '!node_modules/koffi/{doc,lib,vendor}'
  - '!node_modules/@anthropic-ai/sandbox-runtime/vendor/srt-win'
asarUnpack:
  - resources/**
  - node_modules/**
# Both native libraries come built, for any runtime.
npmRebuild: false
publish: null
electronLanguages: [en, en-US, zh-CN, zh_CN]

electronFuses:
  # The launcher that agents run, and the keychain's helper, are this program as Node.
  runAsNode: true
  enableNodeOptionsEnvironmentVariable: false
  enableNodeCliInspectArguments: false
  grantFileProtocolExtraPrivileges: false
  onlyLoadAppFromAsar: true
  enableEmbeddedAsarIntegrityValidation: true
  # The window keeps no cookies, and a key for them would bring up the keychain's prompt.
  enableCookieEncryption: false
  # Changing a fuse breaks the signature, without which an Arm Mac runs nothing.
  resetAdHocDarwinSignature: true

# No AppImage or portable .exe: they run from a new path each time, and the launcher needs one that lasts.
linux:
  target: [deb, tar.gz]
  executableName: gatehouse-desktop
  category: Development
  maintainer: The Gatehouse contributors
deb:
  # For the sandbox. Given this way, they are added to what Electron needs.
  fpm: [--depends=bubblewrap, --depends=socat, --depends=ripgrep]
mac:
  target: [dmg, zip]
  category: public.app-category.developer-tools
win:
  target: [nsis, zip]
