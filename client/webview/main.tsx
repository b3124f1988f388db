import { render, type JSX } from "preact";
import type { Screen } from "../views/messages";
import { EnginesPage } from "./engines-page";
import { ExplainPage } from "./explain/explain-page";
import { DiffPage } from "./history/diff-view";
import { ignoreEarlyKeys } from "./shared/early-keys";
import { connect } from "./shared/extension";
import { FilePage } from "./file-page";
import { GonePage } from "./gone-page";
import { BlamePage } from "./history/blame-page";
import { PreviewPage } from "./preview/preview-page";
import { ReportPage } from "./report-page";
import { ResultPage } from "./result-page";
import { TablePage } from "./table-page";

function page(screen: Screen): JSX.Element {
  switch (screen.kind) {
    case "table":
      return <TablePage screen={screen} />;
    case "file":
      return <FilePage screen={screen} />;
    case "result":
      return <ResultPage screen={screen} />;
    case "report":
      return <ReportPage screen={screen} />;
    case "diff":
      return <DiffPage screen={screen} />;
    case "blame":
      return <BlamePage screen={screen} />;
    case "explain":
      return <ExplainPage screen={screen} />;
    case "engines":
      return <EnginesPage screen={screen} />;
    case "gone":
      return <GonePage screen={screen} />;
    case "preview":
      return <PreviewPage screen={screen} />;
  }
}

connect((screen) => {
  if (screen.kind === "preview") ignoreEarlyKeys(window);
  render(page(screen), document.body);
});
