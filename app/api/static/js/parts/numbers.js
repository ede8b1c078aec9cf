// Numbers as they are typed in the reader's locale.

const LOCALE = navigator.language;
const parts = new Intl.NumberFormat(LOCALE).formatToParts(1234567.5);
const markOf = (type) => parts.find((part) => part.type === type)?.value;

export const DECIMAL = markOf("decimal") === "," ? "," : ".";
const OTHER = DECIMAL === "," ? "." : ",";
const PLAIN = /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i;
/** Thousands, or lakhs. Spaces and apostrophes can mean nothing else, in any locale. */
const GROUPED = /^[-+]?[1-9]\d{0,2}(?:([.,'’\s])\d{2,3}(?=\1))*([.,'’\s])\d{3}(?!\d)/;

/** The number that a text stands for, or NaN. */
export function readNumber(text) {
  let plain = text.trim().replaceAll("−", "-");
  const grouped = GROUPED.exec(plain);
  const mark = grouped?.[1] ?? grouped?.[2];
  if (grouped && mark === grouped[2] && mark !== DECIMAL) {
    // Where thousands are set off by spaces, 18.457 could be meant in either way.
    if (mark === OTHER && markOf("group") !== OTHER) return NaN;
    plain = grouped[0].replaceAll(mark, "") + plain.slice(grouped[0].length);
    if (plain.includes(OTHER)) return NaN;
  }
  // A mark that cannot set off thousands is a decimal one, whichever it is.
  plain = plain.replace(",", ".");
  return PLAIN.test(plain) && isFinite(plain) ? Number(plain) : NaN;
}

/** A number as it would be typed. */
export const writeNumber = (value) => (value == null ? "" : String(value).replace(".", DECIMAL));

/** The numbers of a row or column that was pasted from a spreadsheet; null if it is not one. */
export function readNumbers(text) {
  const lines = text.trim().split(/\s*\n\s*/);
  const cells = lines.length > 1 ? lines : lines[0].split(/[,;]?\s+|;/);
  const values = (cells.length > 1 ? cells : cells[0].split(",")).map((cell) =>
    /\s/.test(cell) ? NaN : Number(cell.replace(",", ".") || NaN),
  );
  return values.every(Number.isFinite) ? values : null;
}
