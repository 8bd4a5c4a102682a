#!/usr/bin/env node
// npm links a command only if its file exists, which on a fresh clone the build's output does not.
import "../dist/main.js";
