// Draws the executions that html_report.c has written into the page. Texts from statements only
// ever become text nodes and titles, never markup.
"use strict";

// In the order of PauseKind, after busy.
const STATES = [
  ["--busy", "Busy"],
  ["--for-rows", "Waiting for rows"],
  ["--for-consumer", "Blocked by a consumer"],
  ["--for-others", "Waiting for other servers"],
  ["--for-disk", "Spill files"],
];
const PAUSE_KINDS = STATES.length - 1;
const MOST_LABELLED_LANES = 24;

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  for (const child of children.flat(Infinity)) if (child) element.append(child);
  return element;
}

const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const faint = (text) => html("span", { class: "faint" }, text);

const sum = (items, valueOf) => items.reduce((total, item) => total + valueOf(item), 0);
const most = (items, valueOf) => items.reduce((top, item) => Math.max(top, valueOf(item)), 0);
const percent = (part, whole) => `${whole > 0 ? Math.round((100 * part) / whole) : 0}%`;
const count = (number) => number.toLocaleString("en-US");
const plural = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;

function duration(ns) {
  if (ns === 0) return "0";
  if (ns < 1e9) return `${(ns / 1e6).toFixed(ns < 1e7 ? 2 : 1)} ms`;
  if (ns < 120e9) return `${(ns / 1e9).toFixed(2)} s`;
  return `${Math.floor(ns / 60e9)} min ${Math.floor((ns % 60e9) / 1e9)} s`;
}

function size(bytes) {
  const units = ["B", "KB", "MB", "GB", "TB", "PB"];
  const power = Math.floor(Math.log2(bytes) / 10);
  return bytes === 0 ? "" : `${(bytes / 1024 ** power).toFixed(power > 0 ? 1 : 0)} ${units[power]}`;
}

function byNode(items, threadOf) {
  const groups = new Map();
  for (const item of items) {
    const node = threadOf(item).node;
    if (!groups.has(node)) groups.set(node, []);
    groups.get(node).push(item);
  }
  return [...groups.values()];
}

const threadName = (thread) => (thread.node ? `Node ${thread.node}, ${thread.name}` : "Coordinator");

// The summary

function drawSummary(execution) {
  const servers = execution.threads.filter((thread) => thread.node);
  const nodes = byNode(servers, (thread) => thread).length;
  const figures = [
    ["Duration", duration(execution.elapsedNs)],
    ["In the queue", duration(execution.queuedNs)],
    ["CPU time", duration(sum(execution.threads, (thread) => thread.cpuNs))],
    ["DOP", count(execution.dop)],
    ["Servers", nodes ? `${servers.length} on ${plural(nodes, "node")}` : "none"],
    ["Spilled", size(sum(execution.lines, (line) => line.spilledBytes)) || "none"],
    ["Rows", "rows" in execution ? count(execution.rows) : "not known yet"],
  ];
  const started = new Date(execution.startedAtMs).toISOString().slice(0, 19).replace("T", " ");
  return [
    html("header", {},
      html("h1", {}, "SQL monitor report"),
      html("span", { class: execution.error ? "status failure" : "status" }, execution.status),
      faint(`SQL ID ${execution.sqlId}, execution ${execution.executionId}, ` +
        `session ${execution.session}, started ${started} UTC`)),
    html("pre", { class: "card", id: "sql" }, execution.sql),
    execution.error && html("pre", { class: "card failure" }, execution.error),
    html("div", { class: "figures" }, figures.map(([name, value]) =>
      html("div", { class: "card" }, faint(name), html("b", {}, value)))),
  ];
}

function drawAdvice(advice) {
  return html("div", { class: "card advice" },
    html("span", { class: "warning" }, advice.title),
    "line" in advice && [" at ", html("a", { href: `#line-${advice.line}` }, `line ${advice.line}`)],
    `: ${advice.finding}`,
    html("div", { class: "faint" }, advice.remedy));
}

// The plan

// Each send starts a DFO, which has the lines below it up to the next sends.
function cutIntoDfos(lines) {
  const dfos = [{ name: "Coordinator", depth: 0, steps: [] }];
  const path = [];
  lines.forEach((line, id) => {
    const above = path[line.depth - 1];
    let dfo = above?.dfo ?? dfos[0];
    if (line.queue || line.dfo !== (above?.line.dfo ?? "")) {
      dfo = { name: line.dfo ? `DFO ${line.dfo}` : "Coordinator", depth: line.depth, steps: [] };
      dfos.push(dfo);
    }
    if (line.queue) {
      Object.assign(dfo, { send: line, consumer: above });
      above.source = { name: `${line.name}, ${dfo.name}`, id };
    }
    path[line.depth] = { line, id, dfo };
    dfo.steps.push(path[line.depth]);
  });
  return dfos;
}

function drawDfoHeading({ name, send, consumer, steps }) {
  const time = duration(sum(steps, (step) => step.line.timeNs));
  const route = send && [
    faint(` on ${plural(send.queue.producers.length, send.dfo ? "server" : "thread")} \u2192 `),
    html("a", { href: `#queue-${steps[0].id}` }, send.name),
    faint(` ${send.queue.distribution} (${send.queue.inOut}) \u2192 `),
    html("a", { href: `#line-${consumer.id}` }, consumer.dfo.name),
  ];
  return html("tr", { class: "dfo" },
    html("th", { colspan: 4 }, name, route),
    html("th", { class: "number" }, time),
    html("th", { colspan: 2 }));
}

function drawStep({ line, id, dfo, source }, execution, longestNs) {
  const details = [line.method, ...line.predicates].filter(Boolean).join("; ");
  const number = (text, style = "") => html("td", { class: `number ${style}` }, text);
  const isAdvised = execution.advice.some((advice) => advice.line === id);
  return html("tr", { id: `line-${id}`, class: isAdvised ? "advised" : "" },
    number(`${id}`, "faint"),
    html("td", { class: "operation clipped", style: `--depth: ${line.depth - dfo.depth}`, title: details },
      line.operation,
      line.name && html("b", {}, line.name),
      source && html("a", { href: `#line-${source.id}` }, `\u2190 ${source.name}`),
      details && faint(details)),
    number(count(line.estimatedRows), "faint"),
    number(count(line.rows)),
    html("td", { class: "number bar time", style: `--share: ${percent(line.timeNs, longestNs)}` },
      line.timeNs > 0 && duration(line.timeNs)),
    number(size(line.memoryBytes)),
    number(size(line.spilledBytes), "warning"));
}

function drawPlan(execution) {
  const longestNs = most(execution.lines, (line) => line.timeNs);
  const headings = ["Id", "Operation", "Estimated", "Rows", "Time", "Memory", "Spilled"];
  return html("div", { class: "card", id: "plan" }, html("table", {},
    html("thead", {}, html("tr", {}, headings.map((heading) =>
      html("th", { class: heading === "Operation" ? "" : "number" }, heading)))),
    cutIntoDfos(execution.lines).map((dfo) => html("tbody", {},
      drawDfoHeading(dfo),
      dfo.steps.map((step) => drawStep(step, execution, longestNs))))));
}

// The timeline

// One outline for each state. A slice is a column, which its states share from the bottom up.
function stateOutlines(thread, spanNs) {
  const outlines = STATES.map(() => "");
  const scale = (ns) => ((1000 * ns) / spanNs).toFixed(2);
  for (let slice = 0; slice * PAUSE_KINDS < thread.pausePercents.length; slice++) {
    const pauses = thread.pausePercents.slice(slice * PAUSE_KINDS, (slice + 1) * PAUSE_KINDS);
    const left = scale(thread.startNs + slice * thread.sliceNs);
    const right = scale(thread.startNs + Math.min((slice + 1) * thread.sliceNs, thread.elapsedNs));
    let bottom = 100;
    [100 - sum(pauses, Number), ...pauses].forEach((height, state) => {
      if (height <= 0) return;
      outlines[state] += `M${left} ${bottom}H${right}v${-height}H${left}z`;
      bottom -= height;
    });
  }
  return outlines;
}

const busyShare = (threads, spanNs) =>
  `${percent(sum(threads, (thread) => thread.busyNs), spanNs * threads.length)} busy`;

// The label, which may be absent, speaks for all the `labelled` threads.
function drawLane(thread, spanNs, label, labelled) {
  const title = `${threadName(thread)}: busy ${duration(thread.busyNs)}, ` +
    `waiting ${duration(thread.elapsedNs - thread.busyNs)}, CPU ${duration(thread.cpuNs)}`;
  return html("div", { class: "lane", title },
    faint(label),
    svg("svg", { viewBox: "0 0 1000 100", preserveAspectRatio: "none" },
      stateOutlines(thread, spanNs).map((outline, state) =>
        outline && svg("path", { d: outline, style: `fill: var(${STATES[state][0]})` }))),
    html("span", { class: "faint number" }, label && busyShare(labelled, spanNs)));
}

function drawNodeLanes(threads, spanNs, isCrowded) {
  const [{ node, host }] = threads;
  const drawWide = (thread) =>
    drawLane(thread, spanNs, node ? `${thread.name}, set ${thread.set}` : thread.name, [thread]);
  const drawNarrow = (thread) => {
    const set = threads.filter((other) => other.set === thread.set);
    return drawLane(thread, spanNs, thread === set[0] && `Set ${thread.set}`, set);
  };
  const isNarrow = isCrowded && node > 0 && threads.length > 2;
  const remark = faint(` ${host}, ${plural(threads.length, "server")}, ${busyShare(threads, spanNs)}`);
  return html("div", { style: `--lane: ${isNarrow ? 6 : 16}px` },
    html("div", { class: "node" }, node ? [`Node ${node}`, remark] : "Coordinator"),
    threads.map(isNarrow ? drawNarrow : drawWide));
}

function drawTimeline({ threads }) {
  const spanNs = most(threads, (thread) => thread.startNs + thread.elapsedNs);
  return html("div", { class: "card", id: "timeline" },
    html("div", { class: "legend faint" }, STATES.map(([colour, name]) =>
      html("span", {}, html("i", { style: `background: var(${colour})` }), name))),
    byNode(threads, (thread) => thread).map((group) =>
      drawNodeLanes(group, spanNs, threads.length > MOST_LABELLED_LANES)),
    html("div", { class: "axis" }, [0, 1, 2, 3, 4].map((quarter) => faint(duration((spanNs * quarter) / 4)))));
}

// The table queues

function drawQueueEnd(verb, pairs, threads) {
  const parts = pairs.map(([index, rows]) => ({ thread: threads[index], rows }));
  const highest = most(parts, (part) => part.rows);
  const lowest = parts.reduce((least, part) => Math.min(least, part.rows), highest);
  const range = lowest < highest ? `${count(lowest)} to ${count(highest)}` : count(lowest);
  const column = ({ thread, rows }) =>
    html("i", { style: `height: ${percent(rows, highest)}`, title: `${threadName(thread)}: ${plural(rows, "row")}` });
  return html("div", {},
    `${verb} ${plural(sum(parts, (part) => part.rows), "row")}`,
    html("div", { class: parts.length <= MOST_LABELLED_LANES ? "columns spaced" : "columns" },
      byNode(parts, (part) => part.thread).map((group) =>
        html("div", { style: `flex: ${group.length}` }, group.map(column)))),
    faint(parts.length > 1 ? `${range} each` : parts[0] && threadName(parts[0].thread)));
}

function drawQueues({ lines, threads }) {
  const cards = lines.map((line, id) => line.queue &&
    html("div", { class: "card", id: `queue-${id}` },
      html("a", { href: `#line-${id}` }, html("b", {}, line.name)),
      faint(` ${line.queue.distribution}`),
      html("div", { class: "ends" },
        drawQueueEnd("Sent", line.queue.producers, threads),
        drawQueueEnd("Received", line.queue.consumers, threads))));
  return html("div", { id: "queues" }, cards);
}

// The page

function drawExecution(execution) {
  const heading = (title, remark) => html("h2", {}, `${title} `, faint(remark));
  const hasThreads = execution.threads.length > 0;
  return [
    drawSummary(execution),
    execution.advice.map(drawAdvice),
    heading("Plan", "Time is a step's own, summed over its servers. Memory is the most on one node."),
    drawPlan(execution),
    hasThreads && [heading("Servers", "From when the plan reached each node."), drawTimeline(execution)],
    hasThreads && execution.lines.some((line) => line.queue) &&
      [heading("Table queues", "A column for each server, grouped by node."), drawQueues(execution)],
  ];
}

function drawChoice(execution, longestNs) {
  const titles = [...new Set(execution.advice.map((advice) => advice.title))].join(", ");
  const state = execution.status.startsWith("DONE") && !execution.error ? titles : execution.status;
  return html("button", {},
    html("code", { class: "clipped" }, execution.sql),
    html("span", { class: "clipped warning" }, state),
    html("span", { class: "number bar", style: `--share: ${percent(execution.elapsedNs, longestNs)}` },
      duration(execution.elapsedNs)));
}

function drawPage(executions) {
  const report = document.getElementById("report");
  if (executions.length === 0) {
    report.append(html("h1", {}, "SQL monitor report"), html("p", {}, "There is no monitored statement to show."));
    return;
  }
  const longestNs = most(executions, (execution) => execution.elapsedNs);
  const choices = executions.map((execution) => drawChoice(execution, longestNs));
  const show = (shown) => {
    choices.forEach((choice, index) => choice.setAttribute("aria-current", index === shown));
    report.replaceChildren();
    fill(report, {}, drawExecution(executions[shown]));
  };
  choices.forEach((choice, index) => choice.addEventListener("click", () => show(index)));
  if (executions.length > 1) fill(document.getElementById("statements"), { class: "card" }, choices);
  const running = executions.findIndex((execution) => !("rows" in execution));
  const first = running >= 0 ? running : executions.findIndex((execution) => execution.elapsedNs === longestNs);
  show(first);
  choices[first].scrollIntoView({ block: "nearest" });
}

drawPage(JSON.parse(document.getElementById("executions").textContent));
