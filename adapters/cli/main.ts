#!/usr/bin/env node
import { speedUpModuleLoading } from "../../src/module-loading.js";

speedUpModuleLoading();
await import("./program.js");
