// Reads external-dns's registry: beside each record that it makes stands a TXT record that names the owner.
import type { ResourceRecordSet } from "@aws-sdk/client-route-53";
import { groupBy, isDefined, unique } from "../../model/collections.js";

const ADDRESS_TYPES = ["A", "AAAA", "CNAME"];
const TYPE_PREFIX = /^(a|aaaa|cname)-(?=.)/;

/** The records of one name that an owner claims, followed by the TXT records that say so. */
export interface Claim {
  readonly name: string;
  readonly setIdentifier?: string;
  readonly owner: string;
  readonly records: readonly ResourceRecordSet[];
  readonly doubt?: string;
}

export const valuesOf = ({ ResourceRecords = [], AliasTarget }: ResourceRecordSet): string[] =>
  [...ResourceRecords.map(({ Value }) => Value), AliasTarget?.DNSName].filter(isDefined);

function ownerIn(text: string): string | undefined {
  const labels = text.replaceAll('"', "").split(",");
  if (!labels.includes("heritage=external-dns")) return undefined;
  return labels.map((each) => /^external-dns\/owner=(.*)$/.exec(each)?.[1]).find(isDefined);
}

const ownersOf = (record: ResourceRecordSet) =>
  record.Type === "TXT" ? valuesOf(record).map(ownerIn).filter(isDefined) : [];

/** Whether a TXT record with that prefix, or with none, speaks for the record. */
function covers(prefix: string | undefined, { Type = "A", AliasTarget }: ResourceRecordSet): boolean {
  if (prefix === Type.toLowerCase()) return true;
  // Aliases were once registered as CNAMEs. The oldest format has no prefix, and never meant a plain AAAA.
  return AliasTarget ? prefix === undefined || prefix === "cname" : prefix === undefined && Type === "A";
}

export function claimsIn(zone: readonly ResourceRecordSet[], owners: readonly string[]): Claim[] {
  const keyOf = ({ Name, SetIdentifier = "" }: ResourceRecordSet) => `${Name} ${SetIdentifier}`;
  const addresses = groupBy(
    zone.filter(({ Type = "" }) => ADDRESS_TYPES.includes(Type)),
    keyOf,
  );
  const entries = zone
    .filter((record) => ownersOf(record).length > 0)
    .map((text) => {
      // `a-shop` may be the entry for `shop`, or the old kind of entry for `a-shop`.
      const prefix = addresses.has(keyOf(text)) ? undefined : TYPE_PREFIX.exec(text.Name!)?.[1];
      return { text, prefix, subject: { ...text, Name: prefix ? text.Name!.replace(TYPE_PREFIX, "") : text.Name } };
    });

  return [...groupBy(entries, ({ subject }) => keyOf(subject))].flatMap(([key, ofName]) => {
    const texts = ofName.map(({ text }) => text);
    const named = unique(texts.flatMap(ownersOf));
    const owner = named.find((each) => owners.includes(each));
    if (owner === undefined) return [];
    const claimed = addresses.get(key)?.filter((record) => ofName.some(({ prefix }) => covers(prefix, record))) ?? [];
    const doubts = [
      named.length > 1 && `external-dns owner ${named.find((each) => each !== owner)} claims it too`,
      texts.some((text) => valuesOf(text).length > 1) && "its TXT record holds other text too",
      claimed.length === 0 && "it is not known which record it stands for, as with --txt-prefix or --txt-suffix",
    ];
    const { Name, SetIdentifier } = ofName[0]!.subject;
    return {
      name: Name!.replaceAll("\\052", "*").replace(/\.$/, ""),
      setIdentifier: SetIdentifier,
      owner,
      records: [...claimed, ...texts],
      doubt: doubts.find((doubt) => doubt !== false),
    };
  });
}
