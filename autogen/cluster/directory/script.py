"""The Lua script that Redis runs for each exchange.

It is in a module because PyInstaller and Nuitka leave other files out of a frozen game.
"""

SCRIPT = r"""
-- One exchange with the directory: MemoryStore.exchange in memory.py, step for step.
--
-- Lua's numbers are doubles. Those hold times, fences and epochs exactly, but cjson and
-- `..` write only 14 digits, so numbers are stored by `digits` or struct.pack. An entity's
-- id needs all 64 bits, so it stays 8 opaque bytes. redis.py has the other half of each
-- format.

local STATE = KEYS[1] -- born, origin, fence, number
local MEMBERS = KEYS[2] -- number: expiry, serial, address, key
local LEASES = KEYS[3] -- zone: holder, fence, expiry, the holder's stamp
local STAMPS = KEYS[4] -- zone: stamp
local PLACES = KEYS[5] -- id: epoch, zone
local DATA = KEYS[6] -- id: checkpoint
local BY_ZONE = KEYS[7] -- "zone id", sorted
local TOMBSTONES = KEYS[8] -- id: epoch
local BY_EXPIRY = KEYS[9] -- the tombstones' ids, sorted
local DESCRIPTIONS = KEYS[10] -- a set

local MEMBER, LEASE, PLACE = '>ddI4c0I4c0', '>ddd', '>dI2c0'
local ENTRY = '>c8dI2c0BI4c0' -- id, epoch, zone, is alive, data

local call = redis.call
local request, entries = cjson.decode(ARGV[1]), ARGV[2]
local time = call('TIME')
local now = time[1] * 1e6 + time[2]
local expiry = request.leaving and 0 or now + request.lease

local function digits(number)
  return string.format('%.0f', number)
end

local function read_hash(key)
  local flat, hash = call('HGETALL', key), {}
  for i = 1, #flat, 2 do
    hash[flat[i]] = flat[i + 1]
  end
  return hash
end

local members, stamps, leases = read_hash(MEMBERS), read_hash(STAMPS), {}
for zone, packed in pairs(read_hash(LEASES)) do
  local holder, fence, ends, after = struct.unpack(LEASE, packed)
  local build = string.sub(packed, after)
  leases[zone] = { holder = holder, fence = fence, expiry = ends, build = build }
end

-- A request that timed out can still arrive, after its successor. Nobody awaits its reply,
-- and its checkpoints are the older ones.
local sender = members[digits(request.number)]
if sender and select(2, struct.unpack(MEMBER, sender)) > request.serial then
  return redis.error_reply('ERR a later request has overtaken this one')
end

local state = call('HMGET', STATE, 'born', 'origin', 'fence', 'number')
local born = tonumber(state[1]) or now
local origin = tonumber(state[2]) or 0
local highest_fence = math.max(tonumber(state[3]) or 0, request.highest_fence)
local last_number = tonumber(state[4]) or 0
local is_settled = now >= born + request.lease
if origin == 0 then
  origin = request.origin
end
if origin == 0 and is_settled then
  origin = now
end

local number = request.number
if number == 0 then
  local candidate = math.floor((now - request.member_epoch) / request.member_step)
  if candidate > last_number and now >= born + request.member_step then
    number, last_number = candidate, candidate
  end
end

local renewed, unwanted, granted, refused, mismatched = {}, {}, {}, {}, {}
local descriptions

local function hold(zone, fence, ends)
  leases[zone] = { holder = number, fence = fence, expiry = ends, build = request.stamp }
  call('HSET', LEASES, zone, struct.pack(LEASE, number, fence, ends) .. request.stamp)
end

local function stamp(zone)
  if stamps[zone] ~= request.stamp then
    stamps[zone] = request.stamp
    call('HSET', STAMPS, zone, request.stamp)
  end
end

local function renew()
  for zone, fence in pairs(request.held) do
    if not leases[zone] or fence >= leases[zone].fence then
      hold(zone, fence, expiry)
      stamp(zone)
      renewed[zone] = true
    end
  end
  if next(renewed) then
    call('SADD', DESCRIPTIONS, ARGV[3])
  end
end

local function give_back()
  for zone, unreadable in pairs(request.refuses) do
    unwanted[zone] = stamps[zone] == unreadable
    if unwanted[zone] and leases[zone].holder == number then
      hold(zone, leases[zone].fence, 0)
    end
  end
end

local function has_other_build()
  for _, lease in pairs(leases) do
    if lease.expiry > now and lease.build ~= request.stamp then
      return true
    end
  end
  return false
end

local function forget_tombstones()
  for _, id in ipairs(call('ZRANGEBYSCORE', BY_EXPIRY, '-inf', digits(now))) do
    call('HDEL', TOMBSTONES, id)
    call('ZREM', BY_EXPIRY, id)
  end
end

local function write(id, epoch, zone, data)
  local place, newest, old_zone = call('HGET', PLACES, id), nil, nil
  if place then
    newest, old_zone = struct.unpack(PLACE, place)
  else
    newest = tonumber(call('HGET', TOMBSTONES, id)) or 0
  end
  if epoch < newest then
    refused[#refused + 1] = id
    return
  end
  if old_zone and (old_zone ~= zone or not data) then
    call('ZREM', BY_ZONE, old_zone .. ' ' .. id)
  end
  if not data then
    call('HDEL', PLACES, id)
    call('HDEL', DATA, id)
    call('HSET', TOMBSTONES, id, digits(epoch + 1))
    call('ZADD', BY_EXPIRY, digits(now + request.tombstone), id)
    return
  end
  call('HSET', DATA, id, data)
  if epoch ~= newest or zone ~= old_zone then
    call('HSET', PLACES, id, struct.pack(PLACE, epoch, #zone, zone))
    call('ZADD', BY_ZONE, 0, zone .. ' ' .. id)
  end
end

local function write_entries()
  local at = 1
  while at <= #entries do
    local id, epoch, zone, is_alive, data, after = struct.unpack(ENTRY, entries, at)
    if renewed[zone] then
      write(id, epoch, zone, is_alive == 1 and data)
    end
    at = after
  end
end

local function grant(zone)
  local old_stamp = stamps[zone] or ''
  highest_fence = math.max(highest_fence + 1, now)
  hold(zone, highest_fence, expiry)
  if stamps[zone] then
    descriptions = descriptions or call('SMEMBERS', DESCRIPTIONS)
  else
    stamp(zone)
  end
  local place, found = struct.pack(PLACE, highest_fence, #zone, zone), {}
  -- '!' is the character after ' '.
  local names = call('ZRANGEBYLEX', BY_ZONE, '[' .. zone .. ' ', '(' .. zone .. '!')
  for i, name in ipairs(names) do
    local id = string.sub(name, -8)
    local data = call('HGET', DATA, id)
    call('HSET', PLACES, id, place)
    found[i] = struct.pack(ENTRY, id, highest_fence, #zone, zone, 1, #data, data)
  end
  granted[#granted + 1] = { zone, old_stamp, table.concat(found) }
end

local function take(zones, may_be_new, is_shared)
  for _, zone in ipairs(zones) do
    local lease = leases[zone]
    local is_taken = lease and lease.expiry > now and lease.holder ~= number
    if not (renewed[zone] or unwanted[zone] or is_taken) then
      if stamps[zone] and stamps[zone] ~= request.stamp and is_shared then
        mismatched[#mismatched + 1] = { zone, stamps[zone] }
      elseif stamps[zone] or may_be_new then
        grant(zone)
      end
    end
  end
end

if number ~= 0 then
  local address, key = request.address, request.key
  local packed = struct.pack(MEMBER, expiry, request.serial, #address, address, #key, key)
  members[digits(number)] = packed
  call('HSET', MEMBERS, digits(number), packed)
  renew()
  forget_tombstones()
  write_entries()
  give_back()
  if is_settled then
    local is_shared = has_other_build()
    take(request.claims, true, is_shared)
    take(request.adopts, false, is_shared)
  end
end

call(
  'HSET', STATE,
  'born', digits(born),
  'origin', digits(origin),
  'fence', digits(highest_fence),
  'number', digits(last_number)
)

local live_members, live_leases = {}, {}
for name, packed in pairs(members) do
  local ends, _, address, key = struct.unpack(MEMBER, packed)
  if ends > now then
    live_members[#live_members + 1] = { tonumber(name), address, key }
  else
    call('HDEL', MEMBERS, name)
  end
end
for zone, lease in pairs(leases) do
  if lease.expiry > now then
    live_leases[#live_leases + 1] = { zone, lease.holder, lease.fence }
  end
end

return {
  number, now, origin, born, live_members, live_leases,
  granted, refused, mismatched, descriptions or {},
}
"""
