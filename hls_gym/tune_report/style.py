"""The page's look, on top of that of `pages.py`. A class that names a colour works in HTML and in SVG alike."""

STYLE = """
:root { color-scheme: light dark; --ink: #1d2330; --faint: #667085; --rule: #e2e5ea; --card: #f6f7f9;
  --o3: #b86a00; --tuned: #1667d9; --memory: #0b8577; --shared: #b23a8f; --timed: #6a55d6; --logic: #98a1b0;
  --mono: ui-monospace, SFMono-Regular, Menlo, Consolas, "DejaVu Sans Mono", monospace }
@media (prefers-color-scheme: dark) {
  :root { --ink: #e3e7ee; --paper: #14171c; --faint: #98a2b3; --rule: #2c323c; --card: #1c2027;
    --o3: #f0a93c; --tuned: #62a6ff; --memory: #3cc4b2; --shared: #ea7fca; --timed: #a595ff; --logic: #6c7686 }
}
.o3 { --colour: var(--o3) } .tuned { --colour: var(--tuned) } .front { --colour: var(--faint) }
.memory { --colour: var(--memory) } .shared { --colour: var(--shared) }
.timed { --colour: var(--timed) } .logic { --colour: var(--logic) }

body { overflow-wrap: anywhere } code { font: .9em var(--mono) }
h1 { margin: 0; font-size: 2em; line-height: 1.2 } h2 { margin: 2.2em 0 0 } h2 + p { margin: .3em 0 }
small, th, footer, h2 + p, h3 + p, .legend { color: var(--faint); font-weight: 400 }
small, th, footer, .legend { font-size: 13px } footer { margin-top: 3em } h3 + p { margin: .1em 0 .6em }
summary { padding: .3em 0; font-weight: 600 } details { margin-top: .6em } i { background: var(--colour) }
.verdict { margin: .3em 0 1em; font-size: 1.25em }
.note { padding: .5em .9em; border-left: 3px solid var(--o3); background: var(--card) }
.pair { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(24em, 100%), 1fr)); gap: 0 3em }
.pair > * { min-width: 0 } .pair table { width: 100% }
.totals div { margin: .7em 0 } .totals b { float: right; font-variant-numeric: tabular-nums }
.totals i { display: block; height: 12px; min-width: 2px; margin-top: 3px; border-radius: 2px }
.passes code { display: inline-block; margin: .15em 0; padding: .1em .5em; border-radius: 4px; background: var(--card) }
.designs td:last-child, .designs th:last-child { min-width: 22em; text-align: left; white-space: normal }
.designs td { vertical-align: top } .designs td:last-child { font: 12px/22px var(--mono) }

.source { width: 100%; table-layout: fixed; font: 12.5px/1.55 var(--mono) }
.source td, .source th { padding: 0 .5em; border: 0; vertical-align: top; box-sizing: border-box; width: 108px }
.source th { position: sticky; top: 0; background: var(--paper); box-shadow: 0 1px var(--rule) }
.source th { font: 12px/2 system-ui, sans-serif }
.source tr > :nth-child(1) { width: 48px; text-align: right; color: var(--faint) }
.source tr > :nth-child(2) { width: auto; text-align: left; white-space: pre-wrap; tab-size: 4 }
.source tr > :nth-child(3), .idle { color: var(--faint) }
.source tr > :nth-child(4) { color: var(--o3) } .source tr > :nth-child(5) { color: var(--tuned) }
.source tr > :nth-child(6) { width: 150px } .source tr:hover { background: var(--card) }
.source .code { padding-left: 2.5em; text-indent: -2em }
.code { background: rgb(240 150 40 / calc(var(--heat, 0) * .24)) } .code small { font-size: 11px }
.bars i { display: block; height: 6px; margin-top: 2px } .gap { background: var(--card) }
.total { margin-top: .6em; border-top: 1px solid var(--faint); font-weight: 700; line-height: 2.2 }

.block { margin: 1em 0; padding: .1em 1em .7em; border: 1px solid var(--rule); border-radius: 8px }
.block summary { font-size: 13px; font-weight: 400; color: var(--faint) } .block details { margin: 0 }
.share { padding: .1em .5em; border-radius: 4px; background: var(--colour); color: var(--paper) }
.plot { padding: 0 14px 0 54px } .schedule { padding: 0 44px 0 128px }
svg { display: block; overflow: visible; font-size: 12px } text { fill: var(--ink) }
.end { text-anchor: end } .middle { text-anchor: middle } .name { font: 11px var(--mono) }
.latency { fill: var(--paper); font-size: 10px; font-weight: 700; pointer-events: none }
.label { fill: var(--colour); font-weight: 600; stroke: var(--paper); stroke-width: 4; paint-order: stroke }
.axis { fill: var(--faint); font-weight: 400 }
line { stroke: var(--colour) } .grid { stroke: var(--rule) } .base { stroke: var(--faint) }
.dashed { stroke-dasharray: 4 4 } .steps { stroke-width: 2; stroke-linecap: round } .front.steps { stroke-width: 1.2 }
rect, circle { fill: var(--colour); stroke: var(--paper) } rect { stroke-width: .5 }
.under-way { opacity: .25 }
.hollow { fill: var(--paper); stroke: var(--colour) } .track, .beyond { fill: var(--faint); opacity: .09 }

@media (max-width: 760px) {
  body { margin-top: 1em } th, td { padding: .2em .4em } .block { padding: .1em .5em .7em }
  .schedule { padding-right: 34px; padding-left: 118px } .name { font-size: 10px } svg { font-size: 11px }
  .source, .source tbody { display: block; font-size: 12px }
  .source tr { display: grid; grid-template-columns: 40px 1fr 1fr 1fr 15% }
  .source tr > :nth-child(n) { width: auto } .source tr > :nth-child(2) { grid-column: 2 / -1 }
  .source tr > :nth-child(3) { grid-column: 2 } .source th:nth-child(-n+2), .source th:last-child { display: none }
  .source tr:has(th) { position: sticky; top: 0; background: var(--paper) }
}
"""
