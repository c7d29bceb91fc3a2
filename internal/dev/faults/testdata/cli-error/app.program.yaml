version: 1
command: [bash, release.sh]
sources: [release.sh]
agents:
  writer: {cli: claude}
commands: [gh]
allow: [tee]
