saltjoin_room(report
  SOURCES json_report.cpp progress_bar.cpp skew_page.cpp skew_text.cpp summary.cpp
  USES job
  LIBRARIES nlohmann_json::nlohmann_json)
