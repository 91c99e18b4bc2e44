#!/usr/bin/env node
'use strict';

const [major, minor] = process.versions.node.split('.').map(Number);

if (process.argv.length === 3 && ['--version', '-v'].includes(process.argv[2])) {
  console.log(`claw ${require('../package.json').version}`);
} else if (major > 22 || (major === 22 && minor >= 18)) {
  require('../dist/cli.cjs').main(process.argv.slice(2));
} else {
  console.error(`claw needs Node 22.18 or later, and this is ${process.versions.node}.`);
  process.exitCode = 1;
}
