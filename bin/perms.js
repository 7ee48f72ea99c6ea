#!/usr/bin/env node
import { existsSync } from 'node:fs';

let entry = new URL('../dist/perms.mjs', import.meta.url);
// An install from git has no dist/, and a script that built it at install time would break `npm install -g`.
if (!existsSync(entry)) entry = await (await import('../scripts/first-run.js')).bundleOnce();
await import(entry.href);
