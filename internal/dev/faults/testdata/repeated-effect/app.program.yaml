version: 1
command: [sh, refund.sh]
sources: [refund.sh]
agents:
  writer: {cli: claude}
commands: [refund, sendmail]
