// Runs before each test file that shares a worker, and so its modules and globals, with other files.
import { afterAll, vi } from "vitest";
import "./sandbox-reuse.js";

afterAll(() => void vi.useRealTimers().unstubAllEnvs().restoreAllMocks());
