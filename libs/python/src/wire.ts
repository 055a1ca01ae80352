import { GuardTrip, limits, nameLimit } from '@saltern/diagnostics';
import { Dict } from './dict.js';
import { isValueClass } from './plain.js';
import { PySet } from './set.js';
import { Float, int, PyError, PyObject, Tuple, type Value } from './value.js';

// The wire form is JSON in which every object has one key, a type tag:
//   d: dict, as [key, value, key, value...]   o: ordered dict
//   t: tuple   s: set   f: float   i: big int   b: bytes   r: record
// A record is a TypeScript object, such as a plan or a result. Python values can sit in records, but not the reverse.

/** Levels that records may add around data which is itself nested to the limit. */
const RECORD_LEVELS = 16;

function deeperOnWire(depth: number): number {
  if (depth < limits.nesting + RECORD_LEVELS) return depth + 1;
  throw new GuardTrip('data_depth', `Data is nested too deeply, or contains itself (${nameLimit('nesting')})`);
}

/** Text that `decodeWire` turns back into an equal value, or an equal record of values. */
export function encodeWire(item: unknown): string {
  return JSON.stringify(pack(item, 0));
}

/** Safe on untrusted text: it builds only data, to a bounded depth. The caller must still check the shape. */
export function decodeWire(text: string): unknown {
  return unpack(JSON.parse(text), 0, true);
}

/** Like `decodeWire`, but refuses records, so the result needs no further check. */
export function decodeValue(text: string): Value {
  return unpack(JSON.parse(text), 0, false) as Value;
}

function pack(item: unknown, depth: number): unknown {
  if (typeof item === 'bigint') return { i: item.toString(16) };
  if (typeof item !== 'object' || item === null) return item;
  const inner = deeperOnWire(depth);
  if (Array.isArray(item)) return packAll(item, inner);
  if (!isValueClass(item)) {
    const fields: Record<string, unknown> = { ...item };
    for (const key in fields) fields[key] = pack(fields[key], inner);
    return { r: fields };
  }
  if (item instanceof Dict) {
    const flat: unknown[] = [];
    for (const [key, value] of item) flat.push(pack(key, inner), pack(value, inner));
    return item.ordered ? { o: flat } : { d: flat };
  }
  if (item instanceof Float) return { f: Object.is(item.value, -0) ? '-0' : String(item.value) };
  if (item instanceof Tuple) return { t: packAll(item.items, inner) };
  if (item instanceof PySet) return { s: packAll(item, inner) };
  if (item instanceof PyObject) throw new PyError('TypeError', `A ${item.typeName} is not data, and cannot be sent`);
  return { b: Buffer.from(item).toString('base64') };
}

function packAll(items: Iterable<unknown>, depth: number): unknown[] {
  const packed: unknown[] = [];
  for (const item of items) packed.push(pack(item, depth));
  return packed;
}

function unpack(packed: unknown, depth: number, recordsAllowed: boolean): unknown {
  if (typeof packed === 'number' && !recordsAllowed && !Number.isSafeInteger(packed)) throw malformed();
  if (typeof packed !== 'object' || packed === null) return packed;
  const inner = deeperOnWire(depth);
  if (Array.isArray(packed)) return packed.map((each) => unpack(each, inner, recordsAllowed));
  const [tag = ''] = Object.keys(packed);
  const body = (packed as Record<string, unknown>)[tag];
  if (typeof body === 'string') return unpackScalar(tag, body);
  if (Array.isArray(body)) {
    const items = body.map((each) => unpack(each, inner, false) as Value);
    return unpackContainer(tag, items);
  }
  if (tag !== 'r' || !recordsAllowed || typeof body !== 'object' || body === null) throw malformed();
  // In place, where even a key such as `__proto__` is an ordinary property already.
  const fields = body as Record<string, unknown>;
  for (const key in fields) fields[key] = unpack(fields[key], inner, true);
  return fields;
}

function unpackScalar(tag: string, body: string): Value {
  if (tag === 'f') return new Float(Number(body));
  if (tag === 'b') return new Uint8Array(Buffer.from(body, 'base64'));
  if (tag !== 'i' || !/^-?[0-9a-f]+$/.test(body)) throw malformed();
  return int(body.startsWith('-') ? -BigInt(`0x${body.slice(1)}`) : BigInt(`0x${body}`));
}

function unpackContainer(tag: string, items: Value[]): Value {
  if (tag === 't') return new Tuple(items);
  if (tag === 's') return new PySet(items);
  if ((tag !== 'd' && tag !== 'o') || items.length % 2 !== 0) throw malformed();
  const dict = new Dict();
  dict.ordered = tag === 'o';
  for (let index = 0; index < items.length; index += 2) dict.set(items[index] ?? null, items[index + 1] ?? null);
  return dict;
}

function malformed(): PyError {
  return new PyError('ValueError', 'The data is not in the wire format');
}
