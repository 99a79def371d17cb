name: cluster-teardown
description: Example cluster stacks for cluster-teardown
main: stacks/index.ts
stackConfigDir: stacks
runtime:
  name: nodejs
  options:
    typescript: false
    nodeargs: --import tsx
