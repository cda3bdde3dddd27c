interface Page {
  title: string;
  /** Directives for what it may load. All else is forbidden. */
  allowed: string[];
  /** Markup for the head, and for the body after the element that the script draws in. */
  head: string;
  body: string;
}

/** The document of a page that a script draws. Nothing is escaped, so every field must be our own. */
export function pageHtml({ title, allowed, head, body }: Page): string {
  const policy = ["default-src 'none'", ...allowed, "base-uri 'none'", "form-action 'none'"].join('; ');
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title}</title>
${head}
</head>
<body>
<div id="root"></div>
${body}
</body>
</html>
`;
}
