// Gets the result: from the file itself, or from an MCP Apps host by JSON-RPC over postMessage.

function connect() {
  const waiting = new Map();
  const host = { embedded: true, openLink: (url) => request("ui/open-link", { url }).catch(() => {}) };
  let lastId = 0;
  const asked = {};
  let result = null;

  const send = (message) => parent.postMessage({ jsonrpc: "2.0", ...message }, "*");
  const request = (method, params) => new Promise((resolve, reject) => {
    waiting.set(++lastId, { resolve, reject });
    send({ id: lastId, method, params });
  });
  const say = (message) => document.getElementById("report").replaceChildren(el("p", { class: "notice", role: "alert" }, message));
  const setTheme = (context) => context?.theme && (document.documentElement.dataset.theme = context.theme);

  function learn(find) {
    for (const name of ["language", "question", "text", "caps", "cursor", "tool"]) if (typeof find(name) === "string") asked[name] = find(name);
  }

  function add(page) {
    for (const [key, value] of Object.entries(page)) {
      if (["answer", "corrected_text"].includes(key) && value) result[key] = (result[key] ?? "") + value;
      else if (Array.isArray(value) && key !== "warnings") result[key] = result[key].concat(value);
    }
    result.next_cursor = page.next_cursor;
  }

  // Some hosts withhold the structured result, but pass on a call of our own. A cursor is free.
  async function fetchWithheld() {
    const call = { name: asked.tool, arguments: { cursor: asked.cursor } };
    return asked.cursor && host.more && (await request("tools/call", call).catch(() => null))?.structuredContent;
  }

  async function more({ currentTarget: button }) {
    button.disabled = true; // A second click would fetch the same page again.
    while (result.next_cursor && host.more) {
      const reply = await request("tools/call", { name: toolOf(result), arguments: { cursor: result.next_cursor } }).catch(() => null);
      if (reply?.structuredContent && !reply.isError) add(reply.structuredContent);
      else host.more = null;
    }
    draw(result, asked, host);
  }

  const notifications = new Map(Object.entries({
    "ui/notifications/tool-input": (params) => learn((name) => params.arguments?.[name]),
    "ui/notifications/host-context-changed": setTheme,
    "ui/notifications/tool-cancelled": () => say(label("cancelled")),
    "ui/notifications/tool-result": async (params) => {
      learn((name) => params._meta?.[`critic-mcp/${name}`]);
      result = params.structuredContent ?? (await fetchWithheld());
      const words = params.content?.find((block) => block.text)?.text;
      if (params.isError || !(result || words)) say(words ?? label("failed"));
      else if (result) draw(result, asked, host);
      else drawTextBlock(words, asked, host);
    },
  }));

  addEventListener("message", ({ source, data }) => {
    if (source !== parent || data?.jsonrpc !== "2.0") return;
    if (!data.method) {
      waiting.get(data.id)?.[data.error ? "reject" : "resolve"](data.error ?? data.result);
      waiting.delete(data.id);
    } else if (!("id" in data)) notifications.get(data.method)?.(data.params ?? {});
    else if (["ping", "ui/resource-teardown"].includes(data.method)) send({ id: data.id, result: {} });
    else send({ id: data.id, error: { code: -32601, message: "Method not found" } });
  });

  const appInfo = { name: "critic-mcp", version: "1" };
  request("ui/initialize", { appInfo, appCapabilities: {}, protocolVersion: "2026-01-26" }).then((reply) => {
    setTheme(reply.hostContext);
    if (!result) useLanguage(reply.hostContext?.locale), (document.querySelector("[role=status]").textContent = label("checking"));
    if (reply.hostCapabilities?.serverTools) host.more = more;
    send({ method: "ui/notifications/initialized" });
    const report = () => send({ method: "ui/notifications/size-changed", params: { height: Math.ceil(document.body.offsetHeight) } });
    new ResizeObserver(report).observe(document.body);
  });
}

if (GIVEN.result) draw(GIVEN.result, GIVEN.asked, {});
else connect();
