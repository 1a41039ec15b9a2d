import {
  type APIChannel,
  type APIRole,
  ChannelType,
  RESTJSONErrorCodes as Code,
  PermissionFlagsBits,
  type REST,
  Routes,
} from "discord.js";
import { getApiErrorCode } from "./client.js";

function includesViewChannel(bitfield = "0"): boolean {
  return (BigInt(bitfield) & PermissionFlagsBits.ViewChannel) !== 0n;
}

/** Whether @everyone may view channel `id`, and no role or member is denied. A public thread follows its parent. */
export async function isPublicChannel(rest: REST, id: string): Promise<boolean> {
  const channel = (await rest.get(Routes.channel(id)).catch((error) => {
    const code = getApiErrorCode(error);
    if (code !== Code.UnknownChannel && code !== Code.MissingAccess) throw error;
  })) as APIChannel | undefined;
  if (!channel || !("guild_id" in channel) || !channel.guild_id || channel.type === ChannelType.PrivateThread)
    return false;
  if (channel.type === ChannelType.PublicThread || channel.type === ChannelType.AnnouncementThread)
    return channel.parent_id ? isPublicChannel(rest, channel.parent_id) : false;
  const overwrites = ("permission_overwrites" in channel && channel.permission_overwrites) || [];
  if (overwrites.some(({ deny }) => includesViewChannel(deny))) return false;
  // The role @everyone has the server's ID.
  const isEveryone = (subject: { id: string }): boolean => subject.id === channel.guild_id;
  if (includesViewChannel(overwrites.find(isEveryone)?.allow)) return true;
  const roles = (await rest.get(Routes.guildRoles(channel.guild_id))) as APIRole[];
  return includesViewChannel(roles.find(isEveryone)?.permissions);
}
