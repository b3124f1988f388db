import { render, type JSX } from "preact";
import type { Screen } from "../views/messages";
import { connect } from "./extension";
import { FilePage } from "./file-page";
import { PreviewPage } from "./preview-page";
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
    case "preview":
      return <PreviewPage screen={screen} />;
  }
}

connect((screen) => render(page(screen), document.body));
