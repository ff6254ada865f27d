import { termOf } from './words.ts'

/**
 * People name the thing that they want, and a tool names its field. On each line, the everyday words after the colon
 * lead to the tools' words before it, and not back: a question about the weather is not one about umbrellas.
 */
const lines = `
weather forecast: rain snow sunny cloudy windy umbrella temperature humid storm wear cold hot
time timezone: clock hour oclock noon midnight utc gmt
calendar event: meeting appointment schedule agenda almanac
stock ticker: share shareholder nasdaq nyse equity investor
finance financial: revenue profit earnings debt budget valuation
price: cost worth cheap expensive quote
currency exchange: dollar euro yen yuan pound usd eur gbp jpy cny rmb
crypto cryptocurrency: bitcoin ethereum solana btc eth blockchain
route direction: drive walk cycle bike far distance commute
place location nearby: restaurant cafe hotel park shop pharmacy supermarket museum near around closest nearest
coordinates geocode: latitude longitude gps address
train ticket: rail railway seat sleeper station
listing accommodation: stay rent rental apartment flat cabin guest night
recipe dish meal: cook bake dinner lunch breakfast eat food menu ingredient
news trending: headline popular hot buzz viral happening
paper article: preprint study literature publication research
web search: google internet online
url webpage page: website site link http https www com org
browser navigate: login click button form
domain whois: registrar registered expire
email mail: inbox gmail outlook
message: chat text dm
task todo: checklist ticket backlog chore
memory note: remember recall forget memorize jot
word document: docx
presentation slide: pptx ppt powerpoint deck
excel sheet: xlsx xls spreadsheet workbook
markdown: md
text file: txt
image: png jpg jpeg gif webp svg screenshot logo
audio: mp3 wav flac song music recording track
video: mp4 clip youtube
transcript: subtitle caption
chart: plot graph visualize diagram
calculate expression: math sum percent multiply divide sqrt plus minus compute arithmetic
random: dice die roll coin lottery raffle shuffle
package dependency: library module
vulnerability security: cve exploit advisory unsafe
commit git: uncommitted unstaged repo
container docker: compose
process command: terminal shell script
sql database: rows
documentation: docs manual guide reference usage
icon: glyph symbol
artwork museum: painting sculpture artist
disease clinical: cancer tumor patient drug therapy medical`

const topicsByTerm = new Map<string, string[]>()
for (const line of lines.trim().split('\n')) {
  const [topics = [], words = []] = line.split(': ').map((side) => side.split(' ').map(termOf))
  for (const word of words) topicsByTerm.set(word, [...(topicsByTerm.get(word) ?? []), ...topics])
}

export function topicsOf(term: string): string[] {
  return topicsByTerm.get(term) ?? []
}
