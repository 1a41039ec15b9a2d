import { createEmulator, type Emulator } from "emulate";
import type { FakeFile } from "../types.js";

export const TEAM_ID = "T000000001";
export const ENTERPRISE_ID = "E000000001";
export const BOT = { token: "xoxb-stand-in-token", appToken: "xapp-stand-in-token", id: "B0APEL", user: "U0APEL" };

interface NamedEntity {
  id: string;
  name: string;
}

/** The fields of Web API responses that the fake server reads. */
export interface WebApiResult {
  ok: boolean;
  error?: string;
  ts: string;
  channel: string & NamedEntity;
  user: object;
  members: NamedEntity[];
  channels: NamedEntity[];
  trigger_id: string;
  view: { id: string };
  upload_url: string;
  file_id: string;
  files: object[];
  messages: object[];
}

/** Slack's Web API as implemented by `emulate`: users, channels, history, files, views and scopes. */
export class EmulatedWorkspace {
  readonly users = new Map<string, string>();
  readonly channels = new Map<string, string>();

  private constructor(private readonly emulator: Emulator) {}

  static async open(people: string[], scopes: string[]): Promise<EmulatedWorkspace> {
    const slack = {
      strict_scopes: true,
      users: people.map((name) => ({ name })),
      channels: [
        { name: "data" },
        { name: "sales" },
        { name: "without-the-bot" },
        { name: "private", is_private: true },
      ],
      oauth_apps: [{ client_id: "1", app_id: "A0APEL", name: "apel", bot_id: BOT.id, bot_user_id: BOT.user, scopes }],
      tokens: [
        { token: BOT.token, type: "bot", user_id: BOT.user, bot_id: BOT.id, app_id: "A0APEL", scopes },
        { token: "admin" },
      ],
    };
    const workspace = new EmulatedWorkspace(
      await createEmulator({ service: "slack", port: 0, hostname: "127.0.0.1", seed: { slack } }),
    );
    for (const { name, id } of (await workspace.callMethod("users.list", { limit: 1000 })).members)
      workspace.users.set(name, id);
    for (const { name, id } of (
      await workspace.callMethod("conversations.list", { types: "public_channel,private_channel" })
    ).channels)
      workspace.channels.set(name, id);
    for (const name of ["data", "sales", "private"]) {
      await workspace.callMethod("conversations.invite", { channel: workspace.channels.get(name), users: BOT.user });
    }
    return workspace;
  }

  /** The base URL that `emulate` reports, which also prefixes the URLs in its responses. */
  get url(): string {
    return this.emulator.url;
  }

  fetch(path: string, init: RequestInit): Promise<Response> {
    return fetch(`http://127.0.0.1:${new URL(this.url).port}${path}`, init);
  }

  async callMethod(method: string, body: object, token = "admin"): Promise<WebApiResult> {
    const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
    const response = await this.fetch(`/api/${method}`, { method: "POST", headers, body: JSON.stringify(body) });
    return (await response.json()) as WebApiResult;
  }

  /** Uploads a file and returns its file object, as it appears in a form submission. */
  async uploadFile({ name, bytes }: FakeFile, channel: string): Promise<object | undefined> {
    const { upload_url, file_id } = await this.callMethod("files.getUploadURLExternal", {
      filename: name,
      length: bytes.length,
    });
    await this.fetch(new URL(upload_url).pathname, { method: "POST", body: bytes });
    return (await this.callMethod("files.completeUploadExternal", { files: [{ id: file_id }], channel_id: channel }))
      .files[0];
  }

  close(): Promise<void> {
    return this.emulator.close();
  }
}
