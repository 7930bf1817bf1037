saltjoin_room(driver
  SOURCES budget.cpp census.cpp crew.cpp decimal.cpp driver.cpp duplicates.cpp entry_sort.cpp execute.cpp grouper.cpp
          hot_keys.cpp key_hints.cpp machine.cpp matcher.cpp partition_join.cpp pipeline.cpp planner.cpp
          repartition.cpp row_writer.cpp rows.cpp scan.cpp setup.cpp shelf.cpp skew.cpp sorter.cpp step.cpp store.cpp
          stream.cpp totals.cpp verify.cpp worker.cpp
  USES cpu engine io job
  LIBRARIES hwy::hwy_contrib Threads::Threads)
