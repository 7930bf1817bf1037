saltjoin_room(row)
