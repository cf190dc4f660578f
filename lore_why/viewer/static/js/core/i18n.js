import en from "../locales/en.js";
import zh from "../locales/zh.js";
import { preference } from "./preferences.js";

const CATALOGUES = { en, zh };
const base = (tag) => tag?.split("-")[0];
const wanted = [preference("language"), ...navigator.languages];

export const language = base(wanted.find((tag) => base(tag) in CATALOGUES)) ?? "en";

const locale = navigator.languages.find((tag) => base(tag) === language) ?? language;
const formatter = (options) => {
  let format; // slow to make
  return (moment) => {
    format ??= new Intl.DateTimeFormat(locale, options);
    return format.format(new Date(moment));
  };
};

export const number = (value) => value.toLocaleString(locale);
export const percent = (part, whole) => `${whole ? Math.round((100 * part) / whole) : 0}%`;
export const day = formatter({ dateStyle: "medium" });
export const shortDay = formatter({ month: "short", day: "numeric" });
export const clock = formatter({ timeStyle: "short" });
export const moment = formatter({ dateStyle: "medium", timeStyle: "short" });

export const knows = (key) => Object.hasOwn(CATALOGUES[language], key);

/** The message with `{0}`, `{1}`… filled in. In "one|many", the first value chooses. */
export function t(key, ...values) {
  const forms = (knows(key) ? CATALOGUES[language][key] : key).split("|");
  return forms.at(values[0] === 1 ? 0 : -1).replace(/\{(\d)\}/g, (_, position) => {
    const value = values[position];
    return typeof value === "number" ? number(value) : value;
  });
}
