<View>
  <Text name="text" value="$text" />
  <Header value="Which label fits this post?" size="4" />
  <Choices name="label" toName="text" choice="single" required="true">
    <Choice value="fine" />
    <Choice value="hate" />
  </Choices>
</View>