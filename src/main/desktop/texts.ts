import { type Catalog, isChinese } from '#shared/i18n/phrases.ts'
import { toTranslatable, translate, type Wording } from '#shared/i18n/translatable.ts'
import chineseCatalog from '#shared/i18n/zh-cn.json'
import type { Settings } from '#shared/settings.ts'

/** Puts what the menu, the tray and notifications say into the user's language. */
export type Say = (text: Wording) => string

const sayIn =
  (catalog: Catalog): Say =>
  (text) =>
    translate(toTranslatable(text), catalog)
const english = sayIn({})
const chinese = sayIn(chineseCatalog)

export function translatorFor(language: Settings['language'], systemLocale: string): Say {
  return isChinese(language, systemLocale) ? chinese : english
}
